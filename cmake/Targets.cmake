# Gives a target the project's warnings and its private headers, which read "physics/contact/contact.hpp".
function(limber_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -fno-math-errno
                                           $<$<BOOL:${LIMBER_WERROR}>:-Werror>)
  # In a unity build one file's private names are in sight of the next, and sources count as headers.
  # -Wrestrict misfires on std::string in g++ 12.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-subobject-linkage;-Wno-restrict>")
  # g++ 15 takes the inverse of Eigen 5's Isometry3d for uninitialised.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized)
  endif()
  # From version 12.2, <fmt/core.h> declares fmt::format only on request.
  if(fmt_VERSION VERSION_GREATER_EQUAL 12.2)
    target_compile_definitions(${target} PRIVATE FMT_DEPRECATED_HEAVY_CORE)
  endif()
  # A project that adds limber often names no build type, and Eigen without optimisation is too slow to track.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
endfunction()

# Eigen and the standard library take three seconds to parse, in every batch of sources. Targets of one `group` have
# the same flags, and share the precompiled headers of the first.
function(limber_precompile target group)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  get_property(first GLOBAL PROPERTY limber_precompiled_${group})
  if(first)
    target_precompile_headers(${target} REUSE_FROM ${first})
  else()
    set_property(GLOBAL PROPERTY limber_precompiled_${group} ${target})
    target_precompile_headers(${target} PRIVATE <algorithm> <filesystem> <functional> <map> <memory> <Eigen/Geometry>
                                                ${ARGN})
  endif()
endfunction()

# Adds the library limber::NAME, which is all headers if it has no sources. Only the headers under its folder's
# include/ are for users, and a library that has them is installed as the component NAME.
function(limber_add_library name)
  set(target limber_${name})
  if(ARGN)
    # It is built when something links it or installs it.
    add_library(${target} STATIC EXCLUDE_FROM_ALL ${ARGN})
    limber_configure(${target})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${target} PUBLIC limber::core PRIVATE fmt::fmt)
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    target_compile_features(${target} INTERFACE cxx_std_20)
    set(scope INTERFACE)
  endif()
  add_library(limber::${name} ALIAS ${target})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    if(LIMBER_INSTALL)
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL OFF)
      limber_install_library(${name})
    endif()
  endif()
endfunction()
