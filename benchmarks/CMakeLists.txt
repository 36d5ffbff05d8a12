find_package(CLI11 REQUIRED)

limber_add_library(sequences sequence.cpp)
target_link_libraries(limber_sequences PUBLIC limber::simulation PRIVATE limber::recordings nlohmann_json::nlohmann_json)
target_compile_options(limber_sequences PRIVATE -O0)

add_executable(measure-recovery recovery.cpp)
limber_configure(measure-recovery)
target_link_libraries(measure-recovery PRIVATE limber::sequences limber::shape_files CLI11::CLI11 fmt::fmt
                                               opencv_imgcodecs opencv_imgproc)
target_compile_options(measure-recovery PRIVATE -O0)
