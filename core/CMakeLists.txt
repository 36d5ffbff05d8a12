add_library(limber_core INTERFACE)
add_library(limber::core ALIAS limber_core)
target_include_directories(limber_core INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(limber_core INTERFACE Eigen3::Eigen)
