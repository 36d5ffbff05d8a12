find_package(Catch2 REQUIRED)

# Catch2 3 ships its main as a library. Version 2 is one header, whose main is slow to compile: it is built
# once, and without optimisation, since the tests spend no time in it.
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  add_library(limber_test_main INTERFACE)
  target_link_libraries(limber_test_main INTERFACE Catch2::Catch2WithMain)
else()
  set(main_source ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  file(CONFIGURE OUTPUT ${main_source} CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(limber_test_main STATIC ${main_source})
  target_compile_features(limber_test_main PUBLIC cxx_std_20)
  target_compile_options(limber_test_main PRIVATE -O0)
  target_link_libraries(limber_test_main PUBLIC Catch2::Catch2)
endif()

# It owns the tests' precompiled headers, which must be made with no definition that another test lacks.
set(no_source ${CMAKE_CURRENT_BINARY_DIR}/no_source.cpp)
file(CONFIGURE OUTPUT ${no_source} CONTENT "")
add_executable(limber_test_headers EXCLUDE_FROM_ALL ${no_source})
limber_configure(limber_test_headers)
target_compile_definitions(limber_test_headers PRIVATE LIMBER_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_compile_options(limber_test_headers PRIVATE -O0)
target_link_libraries(limber_test_headers PRIVATE limber_test_main Eigen3::Eigen)
limber_precompile(limber_test_headers tests <tests/catch.hpp>)

# limber_add_test(NAME [OPTIMISED] sources... LIBRARIES targets...)
#
# A test's time goes to the libraries, so optimising it would only slow the build, unless it says OPTIMISED.
# Adds the program NAME_test, which CTest knows as NAME. Its sources include "tests/catch.hpp", and find the
# repository's data/ folder in the macro LIMBER_DATA_DIR.
function(limber_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg OPTIMISED "" LIBRARIES)
  set(target ${name}_test)
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  limber_configure(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${target} PRIVATE LIMBER_DATA_DIR="${PROJECT_SOURCE_DIR}/data"
                                               LIMBER_CATCH_VERSION=${Catch2_VERSION_MAJOR})
  target_link_libraries(${target} PRIVATE limber_test_main ${arg_LIBRARIES})
  if(NOT arg_OPTIMISED)
    target_compile_options(${target} PRIVATE -O0)
    limber_precompile(${target} tests)
  endif()
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests/common/plain_threads.cpp)
  endif()
  add_test(NAME ${name} COMMAND ${target})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
