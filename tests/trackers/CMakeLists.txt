limber_add_test(trackers bad_input_test.cpp marking_test.cpp material_test.cpp robot_test.cpp tracker_test.cpp trial.cpp value_test.cpp
  invariance_test.cpp plugin_test.cpp posterior_test.cpp state_test.cpp warp_test.cpp
  LIBRARIES limber::simulation limber::trackers opencv_imgproc)

# It is the longest, so it starts first.
set_tests_properties(trackers PROPERTIES COST 1000)
