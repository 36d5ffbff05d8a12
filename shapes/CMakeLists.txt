limber_require(nanoflann::nanoflann)

limber_add_library(shapes
  closest.cpp dense.cpp field.cpp geometry.cpp lattice.cpp level_set.cpp mapping.cpp point_index.cpp polylines.cpp remesh.cpp
  box_tree.cpp hull.cpp loops.cpp material_point.cpp orientation.cpp primitives.cpp runs.cpp spline.cpp zero_level.cpp
  parametric/basics.cpp parametric/curves.cpp parametric/eigenmodes.cpp parametric/fitting.cpp
  parametric/parametric_mapping.cpp parametric/sheets.cpp parametric/solids.cpp parametric/template_shape.cpp)
target_link_libraries(limber_shapes PRIVATE $<BUILD_INTERFACE:nanoflann::nanoflann>)
