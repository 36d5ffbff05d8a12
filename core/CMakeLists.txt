limber_add_library(core)
target_link_libraries(limber_core INTERFACE Eigen3::Eigen)

if(LIMBER_INSTALL)
  # <limber/shapes/mesh.hpp> compares this with the user's. It is measured again when the flags change.
  include(CheckTypeSize)
  string(MD5 flags "${CMAKE_CXX_FLAGS}")
  set(CMAKE_EXTRA_INCLUDE_FILES Eigen/Core)
  set(CMAKE_REQUIRED_LIBRARIES Eigen3::Eigen)
  set(CMAKE_REQUIRED_QUIET ON)
  check_type_size("char[EIGEN_DEFAULT_ALIGN_BYTES]" limber_alignment_${flags} LANGUAGE CXX)
  if(limber_alignment_${flags})
    target_compile_definitions(limber_core INTERFACE
      $<INSTALL_INTERFACE:LIMBER_EIGEN_ALIGN_BYTES=${limber_alignment_${flags}}>)
  endif()
endif()
