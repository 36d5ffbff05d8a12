# PCL's CMake package would look for all of VTK and Qt.
limber_require(PkgConfig::limber_pcl_common)

limber_add_library(pcl conversions.cpp pcl_camera.cpp)
target_link_libraries(limber_pcl
  PUBLIC limber::trackers PkgConfig::limber_pcl_common
  PRIVATE limber::mesh_io limber::recordings)
target_compile_options(limber_pcl PRIVATE $<$<CONFIG:Release>:-O1>)
