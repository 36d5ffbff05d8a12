limber_add_test(shapes OPTIMISED geometry_test.cpp level_set_test.cpp meshing_test.cpp parametric_test.cpp spline_test.cpp
  surface_test.cpp LIBRARIES limber::shapes)
