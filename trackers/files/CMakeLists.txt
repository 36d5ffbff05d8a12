find_package(tomlplusplus REQUIRED)

limber_add_library(shape_files learned_file.cpp material_file.cpp shape_files.cpp template_file.cpp toml_table.cpp)
target_link_libraries(limber_shape_files
  PUBLIC limber::trackers
  PRIVATE limber::mesh_io limber::recordings $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          tomlplusplus::tomlplusplus ${limber_yaml})
target_compile_options(limber_shape_files PRIVATE $<$<CONFIG:Release>:-O1>)
