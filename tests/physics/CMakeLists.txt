limber_add_test(physics OPTIMISED dynamics_test.cpp energy_test.cpp twist_test.cpp LIBRARIES limber::trackers)
