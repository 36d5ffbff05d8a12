limber_add_library(shapes
  closest.cpp field.cpp geometry.cpp lattice.cpp level_set.cpp mapping.cpp point_index.cpp polylines.cpp remesh.cpp
  loops.cpp runs.cpp spline.cpp zero_level.cpp)
target_link_libraries(limber_shapes PRIVATE nanoflann::nanoflann)
