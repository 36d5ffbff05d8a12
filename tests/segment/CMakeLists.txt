limber_add_test(segment OPTIMISED segment_test.cpp LIBRARIES limber::trackers opencv_imgproc)
