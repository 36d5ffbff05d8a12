limber_add_test(physics dynamics_test.cpp energy_test.cpp LIBRARIES limber::physics)
