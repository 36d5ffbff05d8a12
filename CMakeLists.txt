cmake_minimum_required(VERSION 3.25)
project(limber VERSION 0.1.0 DESCRIPTION "Tracks things that change shape" LANGUAGES CXX)

option(LIMBER_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LIMBER_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(core)
add_subdirectory(shapes)
add_subdirectory(shapes/io)
add_subdirectory(physics)
add_subdirectory(vision)
add_subdirectory(vision/recordings)
add_subdirectory(trackers)
add_subdirectory(simulation)
add_subdirectory(apps)

if(LIMBER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
