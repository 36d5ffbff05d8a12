find_package(CLI11 REQUIRED)

limber_add_library(sequences sequence.cpp)
target_link_libraries(limber_sequences PUBLIC limber::simulation PRIVATE limber::recordings nlohmann_json::nlohmann_json)
target_compile_options(limber_sequences PRIVATE -O0)

foreach(name accuracy endurance recovery)
  add_executable(measure-${name} ${name}.cpp)
  limber_configure(measure-${name})
  target_link_libraries(measure-${name} PRIVATE limber::sequences limber::shape_files CLI11::CLI11 fmt::fmt
                                                opencv_imgcodecs opencv_imgproc)
  # The time goes to the libraries.
  target_compile_options(measure-${name} PRIVATE -O0)
endforeach()
