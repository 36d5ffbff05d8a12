find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(X11 REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB page_files CONFIGURE_DEPENDS report/page/*)
add_custom_command(OUTPUT page.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/report/page/report.html -DOUTPUT=page.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed_page.cmake
  DEPENDS ${page_files} report/embed_page.cmake
  VERBATIM)

add_library(limber_apps STATIC
  console.cpp
  commands/benchmark_command.cpp commands/command_line.cpp commands/demo_command.cpp commands/learn_commands.cpp
  commands/physics_commands.cpp commands/recording_commands.cpp commands/segment_command.cpp
  commands/settings_file.cpp commands/track_command.cpp
  control/demos.cpp control/run_plan.cpp
  input/camera_input.cpp input/handling_log.cpp input/marks.cpp input/mask_folder.cpp input/point_files.cpp
  input/position_log.cpp input/sources.cpp input/track_input.cpp
  learn/examples.cpp learn/landmark_files.cpp learn/mode_pictures.cpp learn/run_learn.cpp
  output/background_image.cpp output/file_list.cpp output/mesh_series.cpp output/outline_file.cpp
  output/output_folder.cpp output/overlay.cpp output/overlay_video.cpp output/recorder.cpp output/result_bag.cpp
  output/result_folder.cpp output/result_writer.cpp output/run_statistics.cpp output/single_file.cpp output/stream.cpp
  output/summary.cpp output/tables.cpp output/text_output.cpp output/time_histogram.cpp output/unlisted_result.cpp
  physics/episode.cpp physics/fit_report.cpp physics/hull.cpp physics/page.cpp physics/run_calibrate.cpp physics/run_predict.cpp
  physics/run_warp.cpp physics/scene_file.cpp physics/settings.cpp physics/simulation_writer.cpp
  physics/tracks_file.cpp
  recording/run_convert.cpp recording/run_info.cpp
  report/even_sample.cpp report/report.cpp report/report_data.cpp
  segment/run_segment.cpp segment/segment_input.cpp
  track/interrupt.cpp track/outputs.cpp track/pipeline.cpp track/run_track.cpp track/scene.cpp track/session.cpp
  track/settings.cpp track/worker.cpp
  window/mask_editor.cpp window/viewer.cpp window/x11_window.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
add_library(limber::apps ALIAS limber_apps)
limber_configure(limber_apps)
target_compile_definitions(limber_apps PRIVATE LIMBER_VERSION="${PROJECT_VERSION}")
target_link_libraries(limber_apps
  PUBLIC limber::trackers limber::cameras limber::recordings Threads::Threads
  PRIVATE limber::mesh_io limber::shape_files limber::shapes limber::trials CLI11::CLI11 fmt::fmt
          nlohmann_json::nlohmann_json opencv_imgcodecs opencv_imgproc opencv_videoio
          tomlplusplus::tomlplusplus X11::X11 ZLIB::ZLIB)

# The time of a run goes to the tracker and the codecs, so more optimisation here only slows the build. With less,
# the linker would give the tracker the slow copies of the templates that both use.
target_compile_options(limber_apps PRIVATE $<$<CONFIG:Release>:-O1>)
limber_precompile(limber_apps apps <opencv2/imgproc.hpp>)
# The macros of Xlib and Qhull must reach no other file.
set_source_files_properties(physics/hull.cpp window/x11_window.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(limber main.cpp)
limber_configure(limber)
target_link_libraries(limber PRIVATE limber::apps)

if(LIMBER_INSTALL)
  # The installed program finds the libraries that it was linked to, also those that scripts/realsense fetched.
  set_target_properties(limber PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(TARGET realsense2::realsense2)
    set_property(TARGET limber APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:realsense2::realsense2>)
  endif()
  install(TARGETS limber COMPONENT program)
  add_subdirectory(manual)
endif()
