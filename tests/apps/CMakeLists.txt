find_package(pugixml REQUIRED)

limber_add_test(apps bad_input_test.cpp learn_test.cpp live_test.cpp parts_test.cpp physics_test.cpp plan_test.cpp point_files_test.cpp rope_scene.cpp track_test.cpp
  hull_test.cpp io_test.cpp logs_test.cpp mcap_test.cpp ownership_test.cpp robot_test.cpp segment_command_test.cpp source_test.cpp survival_test.cpp video_test.cpp window_test.cpp workplace.cpp
  LIBRARIES limber::apps limber::mesh_io limber::shape_files nlohmann_json::nlohmann_json opencv_imgcodecs opencv_imgproc
            opencv_videoio pugixml::pugixml)
# Signals and windows need a process of their own.
target_compile_definitions(apps_test PRIVATE LIMBER_PROGRAM="$<TARGET_FILE:limber>")
add_dependencies(apps_test limber)
