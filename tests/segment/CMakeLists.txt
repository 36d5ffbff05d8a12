limber_add_test(segment segment_test.cpp LIBRARIES limber::trackers opencv_imgproc)
