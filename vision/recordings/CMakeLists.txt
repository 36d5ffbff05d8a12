find_package(BZip2 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
# SQLite's target changes its name with CMake's version.
set(modules icu-uc libexif liblz4 liblzf libzstd sqlite3)
list(TRANSFORM modules PREPEND PkgConfig::limber_)
limber_require(${modules})

limber_find_target(PkgConfig::limber_libmatroska)
if(TARGET PkgConfig::limber_libmatroska)
  list(APPEND modules PkgConfig::limber_libmatroska PkgConfig::limber_libebml)
  limber_require(PkgConfig::limber_libebml)
  set(matroska devices/kinect_stream.cpp devices/matroska_file.cpp)
else()
  message(STATUS "limber reads no Azure Kinect recordings, for want of libmatroska")
  set(matroska devices/without_matroska.cpp)
endif()

limber_add_library(recordings
  files.cpp raw_stream.cpp recording.cpp recording_source.cpp stamp_clock.cpp
  binary/compression.cpp binary/depth_codecs.cpp binary/input_file.cpp binary/pixels.cpp binary/temporary_file.cpp
  calibration/calibration.cpp calibration/camera_file.cpp calibration/camera_keys.cpp calibration/plausibility.cpp
  calibration/pose_file.cpp calibration/rectifier.cpp
  clouds/cloud.cpp clouds/cloud_camera.cpp clouds/cloud_file.cpp clouds/cloud_view.cpp
  devices/oni_stream.cpp devices/primesense.cpp
  folders/folder_stream.cpp folders/folder_timing.cpp folders/layout.cpp folders/recording_writer.cpp
  folders/series.cpp
  images/exif.cpp images/image_file.cpp images/jpeg_decoder.cpp images/mask_io.cpp
  images/mask_labels.cpp images/png_decoder.cpp images/stack_description.cpp images/stack_stream.cpp
  images/tiff_file.cpp
  ros/bag.cpp ros/bag_camera.cpp ros/bag_stream.cpp ros/chunked_bag.cpp ros/mcap.cpp ros/mcap_writer.cpp ros/message_definitions.cpp
  ros/message_writer.cpp ros/messages.cpp ros/realsense_bag.cpp ros/ros1_bag.cpp ros/sqlite_bag.cpp
  ros/topics.cpp ros/transforms.cpp
  text/csv_reader.cpp text/logs.cpp text/text.cpp text/units.cpp
  videos/video_index.cpp videos/video_stream.cpp
  images/encoders.cpp images/opencv_codecs.cpp
  ${matroska})
target_link_libraries(limber_recordings
  PUBLIC limber::vision opencv_core
  PRIVATE limber::mesh_io opencv_imgproc opencv_imgcodecs opencv_videoio BZip2::BZip2 JPEG::JPEG
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PNG::PNG pugixml::pugixml TIFF::TIFF ZLIB::ZLIB
          ${modules} ${limber_yaml})
if(NOT TARGET PkgConfig::limber_libmatroska)
  target_compile_definitions(limber_recordings PUBLIC $<BUILD_INTERFACE:LIMBER_WITHOUT_MATROSKA>)
endif()
target_compile_options(limber_recordings PRIVATE $<$<CONFIG:Release>:-O2>)
# These libraries put short names and macros into every file that follows, or are loaded late: see apps/modules.
set_source_files_properties(devices/matroska_file.cpp images/opencv_codecs.cpp videos/video_stream.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
limber_precompile(limber_recordings recordings <opencv2/imgproc.hpp>)
