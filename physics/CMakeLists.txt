limber_add_library(physics
  energies/bending.cpp body.cpp contact/contact.cpp stepping/motion_model.cpp energies/continuum.cpp energies/floating_frame.cpp contact/grasps.cpp solvers/linearisation.cpp
  energies/mapped_springs.cpp energies/constraints.cpp solvers/newton_system.cpp contact/self_collision.cpp energies/shape_matching.cpp energies/simplex.cpp energies/snake.cpp
  energies/springs.cpp energies/plate.cpp energies/stretch.cpp engine.cpp properties.cpp simulator.cpp solvers/skin_fit.cpp stress.cpp energies/modes.cpp
  stepping/explicit.cpp stepping/implicit.cpp stepping/integrators.cpp stepping/loads.cpp solvers/minimise.cpp
  contact/obstacle.cpp stepping/context.cpp stepping/viscosity.cpp stepping/xpbd.cpp models/catalogue.cpp
  models/discretisation.cpp models/model_spec.cpp models/boundary_elements.cpp models/continua.cpp
  models/lumped.cpp models/reduced.cpp fitting/back_propagation.cpp fitting/calibration.cpp fitting/objective.cpp
  fitting/online.cpp fitting/search.cpp fitting/unknowns.cpp)
target_link_libraries(limber_physics PUBLIC limber::shapes PRIVATE Threads::Threads)
