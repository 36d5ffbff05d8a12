find_package(nlohmann_json REQUIRED)

limber_add_test(apps bad_input_test.cpp learn_test.cpp parts_test.cpp point_files_test.cpp rope_scene.cpp track_test.cpp
  segment_command_test.cpp video_test.cpp workplace.cpp
  LIBRARIES limber::apps limber::mesh_io limber::shape_files nlohmann_json::nlohmann_json opencv_imgcodecs opencv_imgproc
            opencv_videoio)
