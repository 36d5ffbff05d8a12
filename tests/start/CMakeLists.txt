limber_add_test(start OPTIMISED alignment_test.cpp rope_graph_test.cpp start_test.cpp LIBRARIES limber::trackers opencv_imgproc)
