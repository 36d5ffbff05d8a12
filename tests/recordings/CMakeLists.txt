find_package(PNG REQUIRED)

limber_add_test(recordings mask_test.cpp recording_test.cpp video_test.cpp
  LIBRARIES limber::recordings opencv_imgcodecs opencv_imgproc opencv_videoio PNG::PNG)
