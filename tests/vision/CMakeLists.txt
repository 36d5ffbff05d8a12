limber_add_test(vision edges_test.cpp outlines_test.cpp scene_test.cpp LIBRARIES limber::vision opencv_imgproc)
