# The package that find_package(limber) reads. Each library is a component, with files of its own.

if(LIMBER_INSTALL)
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  set(limber_package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/limber)
  write_basic_package_version_file(limber-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES cmake/limber-config.cmake cmake/FindTargets.cmake ${PROJECT_BINARY_DIR}/limber-config-version.cmake
          DESTINATION ${limber_package_folder} COMPONENT development)
endif()

# Installs limber_NAME and its folder's include/ as the component NAME.
function(limber_install_library name)
  set_target_properties(limber_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS limber_${name} EXPORT limber-${name}-targets COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT limber-${name}-targets NAMESPACE limber:: DESTINATION ${limber_package_folder} COMPONENT development)
  install(DIRECTORY include/ TYPE INCLUDE COMPONENT development)
  file(GLOB_RECURSE headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*)
  list(TRANSFORM headers PREPEND ${name}:)
  set_property(GLOBAL APPEND PROPERTY limber_installed_headers ${headers})
  # What it links is known at the end of its folder.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL limber_install_needs ${name})")
endfunction()

# Lists the targets that a program which links the component must find. A library that is all headers, and is
# linked as $<BUILD_INTERFACE:...>, is not among them.
function(limber_install_needs name)
  get_target_property(needs limber_${name} INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM needs REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  list(FILTER needs EXCLUDE REGEX "^\\$<BUILD_INTERFACE:|^dl$")
  list(REMOVE_DUPLICATES needs)
  # Where the build found a package is the last place to look for it.
  set(hints "")
  foreach(target IN LISTS needs)
    string(REGEX REPLACE "::.*" "" package ${target})
    if(IS_DIRECTORY "${${package}_DIR}" AND NOT package STREQUAL "limber")
      list(APPEND hints ${${package}_DIR})
    endif()
  endforeach()
  file(CONFIGURE OUTPUT limber-${name}-needs.cmake CONTENT "set(needs \"@needs@\")\nset(hints \"@hints@\")\n" @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/limber-${name}-needs.cmake DESTINATION ${limber_package_folder}
          COMPONENT development)
endfunction()
