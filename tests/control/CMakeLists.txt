limber_add_test(control pinch_test.cpp quadratic_programme_test.cpp robot_test.cpp steering_test.cpp
  LIBRARIES limber::trials)
