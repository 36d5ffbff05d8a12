limber_add_library(physics
  bending.cpp body.cpp contact.cpp corotational.cpp dynamics.cpp mapped_springs.cpp newton_system.cpp self_collision.cpp
  snake.cpp springs.cpp stretch.cpp)
target_link_libraries(limber_physics PUBLIC limber::shapes)
