limber_add_test(vision outlines_test.cpp scene_test.cpp LIBRARIES limber::vision opencv_imgproc)
