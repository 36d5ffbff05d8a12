limber_require(PkgConfig::limber_pcl_io)
limber_add_test(library cloud_file_test.cpp cloud_fit_test.cpp good_guest_test.cpp pcl_test.cpp
  LIBRARIES PkgConfig::limber_pcl_io limber::pcl limber::recordings limber::simulation opencv_imgcodecs Threads::Threads)

# Two types of one name in one namespace are undefined behaviour, which the linker does not report. With all the
# private headers in one file, the compiler does.
set(rooms core shapes physics vision trackers control simulation io apps)
list(TRANSFORM rooms REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.hpp")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${rooms})
list(FILTER headers EXCLUDE REGEX "/include/")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" headers ${headers})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${headers}")
add_library(one_definition OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
limber_configure(one_definition)
target_compile_definitions(one_definition PRIVATE LIMBER_VERSION="")
target_link_libraries(one_definition PRIVATE limber::apps limber::pcl limber::trials limber::mesh_io limber::shape_files fmt::fmt)
