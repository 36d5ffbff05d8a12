limber_add_library(core)
target_link_libraries(limber_core INTERFACE Eigen3::Eigen)
