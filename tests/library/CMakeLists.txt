limber_add_test(library cloud_fit_test.cpp good_guest_test.cpp pcl_test.cpp
  LIBRARIES limber::pcl limber::recordings limber::simulation opencv_imgcodecs Threads::Threads)

# The time goes to the libraries, so optimising the tests would only slow the build.
target_compile_options(library_test PRIVATE -O0)
