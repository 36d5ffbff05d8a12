find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(X11 REQUIRED)

# It is loaded late, and the macros of Xlib must reach no other file.
limber_add_library(screen window/x11_window.cpp)
target_link_libraries(limber_screen PRIVATE opencv_core opencv_imgproc X11::X11)

add_library(limber_apps STATIC
  console.cpp
  commands/benchmark_command.cpp commands/command_line.cpp commands/demo_command.cpp commands/learn_commands.cpp
  commands/design_command.cpp commands/physics_commands.cpp commands/recording_commands.cpp commands/segment_command.cpp
  commands/settings_file.cpp commands/track_command.cpp
  control/demos.cpp control/run_plan.cpp
  physics/episode.cpp physics/run_calibrate.cpp physics/run_predict.cpp physics/run_warp.cpp physics/settings.cpp
  segment/run_segment.cpp
  track/graph_link.cpp track/interrupt.cpp track/marks.cpp track/pipeline.cpp track/recorder.cpp track/run_track.cpp
  track/settings.cpp track/sources.cpp track/track_input.cpp track/worker.cpp
  window/mask_editor.cpp window/viewer.cpp)
add_library(limber::apps ALIAS limber_apps)
limber_configure(limber_apps)
target_compile_definitions(limber_apps PRIVATE LIMBER_VERSION="${PROJECT_VERSION}")
target_link_libraries(limber_apps
  PUBLIC limber::io limber::trackers limber::cameras limber::recordings Threads::Threads
  PRIVATE limber::mesh_io limber::shape_files limber::shapes limber::trials CLI11::CLI11 fmt::fmt
          nlohmann_json::nlohmann_json opencv_imgproc
          tomlplusplus::tomlplusplus limber::screen)

# As in io/.
target_compile_options(limber_apps PRIVATE $<$<CONFIG:Release>:-O1>)
limber_precompile(limber_apps apps <opencv2/imgproc.hpp>)

add_executable(limber main.cpp)
limber_configure(limber)
target_link_libraries(limber PRIVATE limber::apps)

if(LIMBER_INSTALL OR SKBUILD)
  # The installed program finds the libraries that it was linked to, also those that scripts/realsense fetched.
  set_target_properties(limber PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(TARGET realsense2::realsense2)
    set_property(TARGET limber APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:realsense2::realsense2>)
  endif()
  install(TARGETS limber COMPONENT program)
endif()
if(LIMBER_INSTALL)
  add_subdirectory(manual)
endif()
if(LINUX)
  add_subdirectory(modules)
endif()
