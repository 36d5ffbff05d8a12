find_package(PNG REQUIRED)

limber_add_test(recordings calibration_test.cpp cloud_test.cpp container_test.cpp layout_test.cpp mask_test.cpp
  recording_test.cpp tf_test.cpp time_test.cpp units_test.cpp video_test.cpp
  LIBRARIES limber::recordings opencv_imgcodecs opencv_imgproc opencv_videoio PNG::PNG)
