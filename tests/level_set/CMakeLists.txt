limber_add_test(level_set OPTIMISED clips.cpp parts_test.cpp tracking_test.cpp LIBRARIES limber::trackers opencv_imgproc)

# The time goes to the libraries and to drawing, so optimising the tests themselves would only slow the build.
set_source_files_properties(parts_test.cpp tracking_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
