limber_add_test(trust campaign_test.cpp clips.cpp parts_test.cpp recovery_test.cpp sliding_test.cpp
  LIBRARIES limber::simulation limber::trackers opencv_imgproc)

# The time goes to the libraries, so optimising the tests would only slow the build.
target_compile_options(trust_test PRIVATE -O0)
