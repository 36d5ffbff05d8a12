option(LIMBER_REALSENSE "Drive RealSense cameras, if librealsense is found" ON)
option(LIMBER_OPENNI2 "Drive OpenNI2 cameras, if that library is found" ON)
option(LIMBER_WEBCAM "Drive webcams through OpenCV" ON)
option(LIMBER_ROS2 "Join ROS 2, if Cyclone DDS 0.10 is found" ON)

limber_add_library(cameras cameras.cpp live_feed.cpp ros2/graph_camera.cpp ros2/inbox.cpp ros2/survey.cpp)
target_link_libraries(limber_cameras PRIVATE opencv_imgproc)
target_link_libraries(limber_cameras PUBLIC limber::recordings Threads::Threads)
target_compile_options(limber_cameras PRIVATE $<$<CONFIG:Release>:-O1>)

function(limber_add_back_end name source)
  target_sources(limber_cameras PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # See apps/modules.
  target_link_libraries(limber_cameras PRIVATE ${ARGN})
  target_compile_definitions(limber_cameras PUBLIC $<BUILD_INTERFACE:LIMBER_WITH_${name}=1>)
  message(STATUS "limber drives cameras with ${name}")
endfunction()

if(LIMBER_REALSENSE)
  # scripts/realsense puts it there.
  find_package(realsense2 QUIET GLOBAL HINTS ${PROJECT_SOURCE_DIR}/build/realsense)
  if(realsense2_FOUND)
    limber_add_back_end(REALSENSE realsense.cpp realsense2::realsense2)
    # At -O1, g++ 12 takes an empty std::optional for uninitialised.
    set_source_files_properties(realsense.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    # conda-forge's build needs the newer C++ library that lies beside it, which programs find when they start.
    target_link_options(limber_cameras INTERFACE LINKER:--allow-shlib-undefined)
  endif()
endif()
if(LIMBER_OPENNI2)
  limber_find_target(PkgConfig::limber_libopenni2)
  if(TARGET PkgConfig::limber_libopenni2)
    limber_add_back_end(OPENNI2 openni.cpp PkgConfig::limber_libopenni2)
    # Its headers look for this name, which only the GNU dialects of C++ define.
    set_source_files_properties(openni.cpp PROPERTIES COMPILE_DEFINITIONS $<$<PLATFORM_ID:Linux>:linux=1>)
  endif()
endif()
if(LIMBER_WEBCAM)
  limber_add_back_end(WEBCAM webcam.cpp opencv_videoio)
endif()
if(LIMBER_ROS2)
  limber_find_target(PkgConfig::limber_CycloneDDS)
  # Other releases have another interface for types of one's own.
  if(TARGET PkgConfig::limber_CycloneDDS AND limber_CycloneDDS_VERSION MATCHES "^0\\.10\\.")
    limber_add_back_end(ROS2 "ros2/cyclone_node.cpp;ros2/serialised_type.cpp" PkgConfig::limber_CycloneDDS)
  endif()
endif()
