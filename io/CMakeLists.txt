find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
set(ffmpeg PkgConfig::limber_libavcodec PkgConfig::limber_libavformat PkgConfig::limber_libavutil)
limber_require(PkgConfig::limber_qhull_r ${ffmpeg})

file(GLOB page_files CONFIGURE_DEPENDS report/page/*)
add_custom_command(OUTPUT page.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/report/page/report.html -DOUTPUT=page.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed_page.cmake
  DEPENDS ${page_files} report/embed_page.cmake
  VERBATIM)

limber_add_library(io
  folders/file_list.cpp folders/output_folder.cpp folders/single_file.cpp folders/text_output.cpp
  learning/examples.cpp learning/landmark_files.cpp learning/mode_images.cpp learning/model_file.cpp
  learning/wrinkle_file.cpp
  marking/marks.cpp marking/mask_folder.cpp
  network/key_frames.cpp network/onnx_graph.cpp network/sam2.cpp
  overlay/background_image.cpp overlay/overlay.cpp overlay/overlay_video.cpp overlay/vp9_writer.cpp
  physics/episode.cpp physics/fit_report.cpp physics/hull.cpp physics/scene_file.cpp physics/simulation_writer.cpp
  physics/static_page.cpp physics/tracks_file.cpp
  report/even_sample.cpp report/field_data.cpp report/report.cpp report/report_data.cpp
  results/mesh_series.cpp results/outline_file.cpp results/outputs.cpp results/result_bag.cpp results/result_files.cpp
  results/result_folder.cpp results/result_writer.cpp results/run_statistics.cpp results/scene.cpp results/summary.cpp
  results/tables.cpp results/time_histogram.cpp results/unlisted_result.cpp
  results/field_lines.cpp results/field_quantities.cpp results/strain_tables.cpp
  results/json_line.cpp results/result_messages.cpp results/segmentation_files.cpp results/tracking_session.cpp
  sources/annotated_source.cpp sources/camera_input.cpp sources/description.cpp sources/slices.cpp
  tables/handling_log.cpp tables/point_files.cpp tables/position_log.cpp tables/tables.cpp
  tables/edits.cpp results/lineage_files.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
target_compile_definitions(limber_io PRIVATE LIMBER_VERSION="${PROJECT_VERSION}")
target_link_libraries(limber_io
  PUBLIC limber::trackers limber::recordings
  PRIVATE limber::mesh_io limber::shape_files $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          opencv_imgproc ${ffmpeg} PkgConfig::limber_qhull_r tomlplusplus::tomlplusplus ZLIB::ZLIB
          Threads::Threads ${CMAKE_DL_LIBS})
# The time of a run goes to the tracker and the codecs, so more optimisation here only slows the build. With less,
# the linker would give the tracker the slow copies of the templates that both use.
target_compile_options(limber_io PRIVATE $<$<CONFIG:Release>:-O1>)
limber_precompile(limber_io io <opencv2/imgproc.hpp>)
# The macros of Qhull and FFmpeg must reach no other file.
set_source_files_properties(overlay/vp9_writer.cpp physics/hull.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
