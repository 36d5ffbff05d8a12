limber_require(nanoflann::nanoflann)

limber_add_library(shapes
  query/closest.cpp dense.cpp level_set/field.cpp mesh/geometry.cpp mesh/lattice.cpp level_set/level_set.cpp mapping/mapping.cpp query/point_index.cpp mesh/polylines.cpp mesh/remesh.cpp
  query/box_tree.cpp mesh/hull.cpp mesh/loops.cpp mapping/material_point.cpp mesh/orientation.cpp mesh/primitives.cpp level_set/runs.cpp mapping/spline.cpp level_set/zero_level.cpp
  parametric/basics.cpp parametric/curves.cpp parametric/eigenmodes.cpp parametric/fitting.cpp
  parametric/parametric_mapping.cpp parametric/sheets.cpp parametric/solids.cpp parametric/template_shape.cpp)
target_link_libraries(limber_shapes PRIVATE $<BUILD_INTERFACE:nanoflann::nanoflann>)
