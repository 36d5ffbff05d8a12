limber_add_library(mesh_io base64.cpp write_vtu.cpp)
target_include_directories(limber_mesh_io PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/shapes/include>)
