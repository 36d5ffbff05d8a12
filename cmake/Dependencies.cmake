include(${CMAKE_CURRENT_LIST_DIR}/FindTargets.cmake)

# Finds the given targets, or stops.
function(limber_require)
  foreach(target IN LISTS ARGN)
    limber_find_target(${target})
    if(NOT TARGET ${target})
      message(FATAL_ERROR "limber cannot find ${target}. Install the packages in ${PROJECT_SOURCE_DIR}/scripts/packages.txt, "
                          "or add their prefix to CMAKE_PREFIX_PATH. The trackers alone, with -DLIMBER_IO=OFF, need "
                          "only Eigen, fmt, nanoflann, zlib, and OpenCV's core, imgproc and features2d.")
    endif()
  endforeach()
endfunction()

# What several folders use. Each finds the rest of what it needs itself.
limber_require(Eigen3::Eigen Threads::Threads opencv_core opencv_imgproc)
# This module was renamed in OpenCV 5.
if(TARGET opencv_features)
  set(limber_features opencv_features)
else()
  set(limber_features opencv_features2d)
endif()
limber_require(${limber_features})
find_package(fmt REQUIRED)
if(LIMBER_IO)
  limber_require(opencv_imgcodecs opencv_videoio nlohmann_json::nlohmann_json)
  find_package(yaml-cpp REQUIRED)
  # Its target was renamed in version 0.8.
  if(TARGET yaml-cpp::yaml-cpp)
    set(limber_yaml yaml-cpp::yaml-cpp)
  else()
    set(limber_yaml yaml-cpp)
  endif()
endif()
