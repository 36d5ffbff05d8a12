# Finds other projects' libraries by the names of their targets. The build and the installed package share it.

# Debian ships OpenCV's CMake package only with libopencv-dev, which pulls in every module and VTK. Without
# it, the few modules that limber uses are found one by one.
function(limber_find_opencv module)
  find_package(OpenCV QUIET COMPONENTS ${module})
  if(TARGET opencv_${module})
    return()
  endif()
  find_path(OpenCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4)
  find_path(OpenCV_CONFIG_INCLUDE_DIR opencv2/cvconfig.h PATH_SUFFIXES opencv4)
  find_library(OpenCV_${module}_LIBRARY opencv_${module})
  if(OpenCV_INCLUDE_DIR AND OpenCV_CONFIG_INCLUDE_DIR AND OpenCV_${module}_LIBRARY)
    add_library(opencv_${module} UNKNOWN IMPORTED)
    set_target_properties(opencv_${module} PROPERTIES
      IMPORTED_LOCATION ${OpenCV_${module}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES "${OpenCV_INCLUDE_DIR};${OpenCV_CONFIG_INCLUDE_DIR}")
  endif()
endfunction()

# Defines the target if it can be found. Its name is opencv_MODULE, PkgConfig::limber_MODULE for a module of
# pkg-config, PACKAGE::NAME or PACKAGE.
function(limber_find_target target)
  if(TARGET ${target})
    return()
  elseif(target MATCHES "^opencv_(.+)")
    limber_find_opencv(${CMAKE_MATCH_1})
  elseif(target MATCHES "^PkgConfig::limber_(.+)")
    set(module ${CMAKE_MATCH_1})
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(limber_${module} QUIET IMPORTED_TARGET ${module})
    endif()
  else()
    string(REGEX REPLACE "::.*" "" package ${target})
    find_package(${package} QUIET)
  endif()
endfunction()
