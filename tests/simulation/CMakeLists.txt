limber_add_test(simulation commands_test.cpp simulated_recording_test.cpp
  LIBRARIES limber::apps limber::simulation)
