find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(yaml-cpp REQUIRED)

limber_add_library(recordings
  camera_file.cpp files.cpp folder_source.cpp image_file.cpp jpeg_decoder.cpp mask_io.cpp mask_labels.cpp
  png_decoder.cpp recording_writer.cpp text.cpp)
target_link_libraries(limber_recordings
  PUBLIC limber::vision opencv_core
  PRIVATE opencv_imgproc opencv_imgcodecs JPEG::JPEG PNG::PNG
          $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
