# Gives a target the project's warnings and its private headers, which read "physics/contact.hpp".
function(limber_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -fno-math-errno
                                           $<$<BOOL:${LIMBER_WERROR}>:-Werror>)
  # In a unity build one file's private names are in sight of the next, and sources count as headers.
  # -Wrestrict misfires on std::string in g++ 12.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-subobject-linkage;-Wno-restrict>")
endfunction()

# Adds the library limber::NAME. Only the headers under its folder's include/ are for users.
function(limber_add_library name)
  add_library(limber_${name} STATIC ${ARGN})
  add_library(limber::${name} ALIAS limber_${name})
  limber_configure(limber_${name})
  set_target_properties(limber_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(limber_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  endif()
  target_link_libraries(limber_${name} PUBLIC limber::core PRIVATE fmt::fmt)
endfunction()
