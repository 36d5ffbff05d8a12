find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nanoflann REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Debian ships OpenCV's CMake package only with libopencv-dev, which pulls in every module and VTK. Without
# it, the few modules that limber uses are found one by one.
set(limber_opencv_modules core imgproc imgcodecs videoio)
find_package(OpenCV QUIET COMPONENTS ${limber_opencv_modules})
if(NOT OpenCV_FOUND)
  find_path(OpenCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
  find_path(OpenCV_CONFIG_INCLUDE_DIR opencv2/cvconfig.h PATH_SUFFIXES opencv4 REQUIRED)
  foreach(module IN LISTS limber_opencv_modules)
    find_library(OpenCV_${module}_LIBRARY opencv_${module} REQUIRED)
    add_library(opencv_${module} UNKNOWN IMPORTED)
    set_target_properties(opencv_${module} PROPERTIES
      IMPORTED_LOCATION ${OpenCV_${module}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES "${OpenCV_INCLUDE_DIR};${OpenCV_CONFIG_INCLUDE_DIR}")
  endforeach()
endif()
