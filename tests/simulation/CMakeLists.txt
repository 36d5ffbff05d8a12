limber_add_test(simulation commands_test.cpp simulated_recording_test.cpp
  LIBRARIES limber::apps limber::simulation)

# The time goes to the libraries, so optimising the tests would only slow the build.
target_compile_options(simulation_test PRIVATE -O0)
