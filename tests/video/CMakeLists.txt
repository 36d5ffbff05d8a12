limber_add_test(video OPTIMISED
  bad_input_test.cpp field_test.cpp follower_test.cpp footage.cpp landmarks_test.cpp loop_test.cpp patch_test.cpp measures_test.cpp picture_test.cpp prompts_test.cpp smoothing_test.cpp
  state_test.cpp
  LIBRARIES limber::trackers opencv_imgproc)

# The time goes to the libraries, so optimising the tests would only slow the build. Filming is the exception.
target_compile_options(video_test PRIVATE -O0)
set_source_files_properties(field_test.cpp footage.cpp patch_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
