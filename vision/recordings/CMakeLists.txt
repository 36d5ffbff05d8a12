find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(yaml-cpp REQUIRED)

limber_add_library(recordings
  camera_file.cpp files.cpp film_source.cpp folder_source.cpp image_file.cpp jpeg_decoder.cpp mask_io.cpp
  mask_labels.cpp png_decoder.cpp recording.cpp recording_writer.cpp stack_source.cpp text.cpp tiff_file.cpp)
target_link_libraries(limber_recordings
  PUBLIC limber::vision opencv_core
  PRIVATE opencv_imgproc opencv_imgcodecs opencv_videoio JPEG::JPEG PNG::PNG TIFF::TIFF
          $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
