# Examples see the public headers only, as a user's program does.
add_executable(track_rope track_rope.cpp)
target_link_libraries(track_rope PRIVATE limber::trackers limber::recordings)

set(demo ${CMAKE_CURRENT_BINARY_DIR}/demo)
add_test(NAME example_recording COMMAND limber demo --out ${demo} --frames 30 --overwrite)
add_test(NAME example COMMAND track_rope ${demo}/recording ${demo}/recording/mask.png)
set_tests_properties(example_recording PROPERTIES FIXTURES_SETUP recording)
set_tests_properties(example PROPERTIES FIXTURES_REQUIRED recording PASS_REGULAR_EXPRESSION "^tracked "
                                        FAIL_REGULAR_EXPRESSION "lost|nan")

# The test of the installed package builds and runs these. Here they are only for the lint.
add_library(own_parts OBJECT EXCLUDE_FROM_ALL own_cue.cpp own_energy.cpp own_motion_model.cpp)
set_target_properties(own_parts PROPERTIES UNITY_BUILD OFF)
target_link_libraries(own_parts PRIVATE limber::trackers limber::recordings)

add_executable(track_own_shape track_own_shape.cpp)
target_link_libraries(track_own_shape PRIVATE limber::trackers limber::recordings)

add_test(NAME example_solid COMMAND limber demo --object solid --out ${demo}_solid --frames 30 --overwrite)
add_test(NAME example_own_shape COMMAND track_own_shape ${demo}_solid/recording ${demo}_solid/recording/mask.png)
set_tests_properties(example_solid PROPERTIES FIXTURES_SETUP solid)
# The bar is about a third as wide as it is long.
set_tests_properties(example_own_shape PROPERTIES FIXTURES_REQUIRED solid
  PASS_REGULAR_EXPRESSION "^tracked [^\n]* width=0\\.[23]" FAIL_REGULAR_EXPRESSION "nan")

add_executable(learn_material learn_material.cpp)
target_link_libraries(learn_material PRIVATE limber::physics)
add_test(NAME example_material COMMAND learn_material)
set_tests_properties(example_material PROPERTIES PASS_REGULAR_EXPRESSION "^bending 0\\.001 ")

add_executable(fit_cloud fit_cloud.cpp)
target_link_libraries(fit_cloud PRIVATE limber::trackers)
add_test(NAME example_fit COMMAND fit_cloud)
# The arc ends at 250 (sin 1, 1 - cos 1).
set_tests_properties(example_fit PROPERTIES PASS_REGULAR_EXPRESSION "^clip at 2(09|10|11) +11[3-6] +20 mm")

if(LIMBER_INVERSE_SOLVER)
  add_executable(bend_finger bend_finger.cpp)
  target_link_libraries(bend_finger PRIVATE limber::inverse)
  add_test(NAME example_finger COMMAND bend_finger)
  set_tests_properties(example_finger PROPERTIES PASS_REGULAR_EXPRESSION "^reached ")
endif()
