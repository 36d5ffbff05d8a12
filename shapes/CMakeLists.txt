limber_require(nanoflann::nanoflann)

limber_add_library(shapes
  dense.cpp
  level_set/field.cpp level_set/level_set.cpp level_set/runs.cpp level_set/zero_level.cpp
  mapping/mapping.cpp mapping/material_point.cpp mapping/spline.cpp mapping/wrinkles.cpp
  mesh/geometry.cpp mesh/lattice.cpp mesh/loops.cpp mesh/orientation.cpp mesh/polylines.cpp
  mesh/primitives.cpp mesh/remesh.cpp mesh/rods.cpp mesh/sheet.cpp mesh/simplex_mesh.cpp
  parametric/basics.cpp parametric/curves.cpp parametric/eigenmodes.cpp parametric/fitting.cpp
  parametric/parametric_mapping.cpp parametric/sheets.cpp parametric/solids.cpp parametric/template_shape.cpp
  parametric/implicit_solids.cpp parametric/t_spline.cpp
  query/box_tree.cpp query/closest.cpp query/crossings.cpp query/point_index.cpp)
target_link_libraries(limber_shapes PRIVATE $<BUILD_INTERFACE:nanoflann::nanoflann>)
limber_precompile(limber_shapes optimised)
