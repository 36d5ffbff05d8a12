find_package(BZip2 REQUIRED)
find_package(Iconv REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
# PCL's CMake package would look for all of VTK and Qt, and SQLite's target changes its name with CMake's version.
set(modules libexif liblz4 libzstd pcl_io pcl_filters sqlite3)
list(TRANSFORM modules PREPEND PkgConfig::limber_)
limber_require(${modules})

limber_find_target(PkgConfig::limber_libmatroska)
if(TARGET PkgConfig::limber_libmatroska)
  list(APPEND modules PkgConfig::limber_libmatroska PkgConfig::limber_libebml)
  limber_require(PkgConfig::limber_libebml)
  set(matroska devices/kinect_reel.cpp devices/matroska_file.cpp)
else()
  message(STATUS "limber reads no Azure Kinect recordings, for want of libmatroska")
  set(matroska devices/without_matroska.cpp)
endif()

limber_add_library(recordings
  calibration.cpp camera_file.cpp camera_keys.cpp csv_reader.cpp exif.cpp files.cpp film_index.cpp film_reel.cpp
  folder_reel.cpp folder_timing.cpp image_file.cpp jpeg_decoder.cpp layout.cpp logs.cpp mask_io.cpp mask_labels.cpp
  picture_length.cpp plausibility.cpp png_decoder.cpp pose_file.cpp recording.cpp recording_writer.cpp rectifier.cpp
  reel.cpp reel_source.cpp series.cpp stack_description.cpp stack_reel.cpp stamp_clock.cpp text.cpp tiff_file.cpp units.cpp
  binary/compression.cpp binary/depth_codecs.cpp binary/input_file.cpp binary/pixels.cpp binary/temporary_file.cpp
  clouds/cloud.cpp clouds/cloud_camera.cpp clouds/cloud_file.cpp clouds/cloud_view.cpp
  ${matroska} devices/oni_reel.cpp devices/primesense.cpp
  ros/bag.cpp ros/bag_reel.cpp ros/chunked_bag.cpp ros/feed_times.cpp ros/mcap.cpp ros/mcap_writer.cpp
  ros/message_definitions.cpp ros/message_writer.cpp ros/messages.cpp ros/realsense_bag.cpp ros/ros1_bag.cpp
  ros/sqlite_bag.cpp ros/topics.cpp ros/transforms.cpp)
target_link_libraries(limber_recordings
  PUBLIC limber::vision opencv_core
  PRIVATE opencv_imgproc opencv_imgcodecs opencv_videoio BZip2::BZip2 Iconv::Iconv JPEG::JPEG
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PNG::PNG pugixml::pugixml TIFF::TIFF ZLIB::ZLIB
          ${modules} ${limber_yaml})
if(NOT TARGET PkgConfig::limber_libmatroska)
  target_compile_definitions(limber_recordings PUBLIC $<BUILD_INTERFACE:LIMBER_WITHOUT_MATROSKA>)
endif()
target_compile_options(limber_recordings PRIVATE $<$<CONFIG:Release>:-O2>)
# These libraries put short names and macros into every file that follows.
set_source_files_properties(clouds/cloud_file.cpp devices/matroska_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
