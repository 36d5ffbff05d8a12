limber_add_library(physics
  body.cpp engine.cpp properties.cpp simulator.cpp stress.cpp
  contact/adhesion.cpp contact/contact.cpp contact/grasps.cpp contact/obstacle.cpp contact/self_collision.cpp
  energies/bending.cpp energies/constraints.cpp energies/continuum.cpp energies/floating_frame.cpp
  energies/internal_friction.cpp
  energies/mapped_springs.cpp energies/modes.cpp energies/plate.cpp energies/shape_matching.cpp energies/simplex.cpp
  energies/snake.cpp energies/springs.cpp energies/stretch.cpp energies/twist.cpp
  fitting/back_propagation.cpp fitting/calibration.cpp fitting/objective.cpp fitting/online.cpp fitting/search.cpp
  fitting/stacking.cpp fitting/unknowns.cpp
  models/boundary_elements.cpp models/catalogue.cpp models/continua.cpp models/discretisation.cpp models/lumped.cpp
  models/homogenised.cpp models/model_spec.cpp models/reduced.cpp models/yarns.cpp
  solvers/linearisation.cpp solvers/minimise.cpp solvers/newton_system.cpp solvers/skin_fit.cpp
  stepping/context.cpp stepping/explicit.cpp stepping/implicit.cpp stepping/integrators.cpp stepping/loads.cpp
  stepping/grains.cpp stepping/motion_model.cpp stepping/viscosity.cpp stepping/xpbd.cpp)
target_link_libraries(limber_physics PUBLIC limber::shapes PRIVATE Threads::Threads)
limber_precompile(limber_physics optimised)
