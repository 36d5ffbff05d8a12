limber_add_test(materials OPTIMISED calibration_test.cpp closed_form_test.cpp history_test.cpp model_test.cpp
  structure_test.cpp surroundings_test.cpp
  LIBRARIES limber::physics)
target_compile_options(materials_test PRIVATE $<$<CONFIG:Release>:-O1>)
