limber_add_test(shapes geometry_test.cpp meshing_test.cpp LIBRARIES limber::shapes)
