# Somebody else's project. It takes limber from an installation, or from the git repository FETCH_FROM.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

option(TRACKERS_ALONE "Ask for nothing else" OFF)

if(FETCH_FROM)
  if(TRACKERS_ALONE)
    set(LIMBER_IO OFF)
  endif()
  include(FetchContent)
  FetchContent_Declare(limber GIT_REPOSITORY ${FETCH_FROM} GIT_TAG ${FETCH_TAG})
  FetchContent_MakeAvailable(limber)
elseif(TRACKERS_ALONE)
  find_package(limber 0.1 REQUIRED COMPONENTS trackers ${ALSO})
else()
  find_package(limber 0.1 REQUIRED)
endif()

if(TRACKERS_ALONE)
  add_executable(fit_cloud fit_cloud.cpp)
  target_link_libraries(fit_cloud PRIVATE limber::trackers)
  # So that `ldd` shows all that limber hands to the linker.
  target_link_options(fit_cloud PRIVATE LINKER:--no-as-needed)
  return()
endif()

add_executable(track track.cpp)
target_link_libraries(track PRIVATE limber::trackers limber::recordings)

if(NOT FETCH_FROM)
  foreach(part IN ITEMS cue energy motion_model)
    add_executable(own_${part} own_${part}.cpp)
    target_link_libraries(own_${part} PRIVATE limber::trackers limber::recordings)
  endforeach()

  # Each header is compiled alone, with only the component that it belongs to.
  foreach(entry IN LISTS HEADERS)
    string(REGEX MATCH "^(.+):(.+)$" entry ${entry})
    set(component ${CMAKE_MATCH_1})
    set(header ${CMAKE_MATCH_2})
    string(MAKE_C_IDENTIFIER ${header} name)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
    add_library(${name} OBJECT ${name}.cpp)
    target_link_libraries(${name} PRIVATE limber::${component})
  endforeach()
endif()
