find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(yaml-cpp REQUIRED)

limber_add_library(shape_files learned_file.cpp material_file.cpp shape_files.cpp template_file.cpp toml_table.cpp)
target_link_libraries(limber_shape_files
  PUBLIC limber::trackers
  PRIVATE limber::mesh_io limber::recordings nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
          $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_compile_options(limber_shape_files PRIVATE $<$<CONFIG:Release>:-O1>)
