limber_add_test(cells OPTIMISED culture.cpp lineage_test.cpp parts_test.cpp LIBRARIES limber::trackers opencv_imgproc)
