limber_add_library(physics
  bending.cpp body.cpp contact.cpp dynamics.cpp continuum.cpp floating_frame.cpp grasps.cpp linearisation.cpp
  mapped_springs.cpp measures.cpp newton_system.cpp self_collision.cpp shape_matching.cpp simplex.cpp snake.cpp
  springs.cpp plate.cpp stretch.cpp engine.cpp properties.cpp simulator.cpp skin_fit.cpp stress.cpp modes.cpp
  stepping/explicit.cpp stepping/implicit.cpp stepping/integrators.cpp stepping/loads.cpp stepping/minimise.cpp
  stepping/obstacle.cpp stepping/situation.cpp stepping/viscosity.cpp stepping/xpbd.cpp models/catalogue.cpp
  models/anatomy.cpp models/blueprint.cpp models/boundary_elements.cpp models/continua.cpp
  models/lumped.cpp models/reduced.cpp fitting/back_propagation.cpp fitting/calibration.cpp fitting/objective.cpp
  fitting/online.cpp fitting/search.cpp fitting/unknowns.cpp)
target_link_libraries(limber_physics PUBLIC limber::shapes PRIVATE Threads::Threads)
