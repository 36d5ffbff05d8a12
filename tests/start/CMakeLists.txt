limber_add_test(start OPTIMISED alignment_test.cpp cloth_layers_test.cpp rope_graph_test.cpp start_test.cpp
  LIBRARIES limber::shape_files limber::trackers opencv_imgproc)
