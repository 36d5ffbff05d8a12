limber_add_test(vision OPTIMISED edges_test.cpp outlines_test.cpp scene_test.cpp LIBRARIES limber::vision opencv_imgproc)
