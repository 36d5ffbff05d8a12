limber_add_library(shapes closest.cpp geometry.cpp lattice.cpp mapping.cpp point_index.cpp polylines.cpp remesh.cpp)
target_link_libraries(limber_shapes PRIVATE nanoflann::nanoflann)
