# Two Debian packages: limber has the program, and liblimber-dev the libraries. scripts/package makes them.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The limber project" CACHE STRING "The maintainer of the packages: NAME <ADDRESS>")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME limber)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The command line follows ropes, cloth and soft solids in RGB-D recordings,
and outlines, curves, patches and learned shapes in ordinary video.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME liblimber-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "Static C++ libraries, headers and the CMake package, for programs that track
ropes, cloth, soft solids and outlines.")
# Whoever links static libraries needs what they were built with, but not the tools, the libraries that are all
# headers, or those of the program.
file(STRINGS scripts/packages.txt packages REGEX "(-dev|pkg-config) +build$")
list(TRANSFORM packages REPLACE " .*" "")
list(REMOVE_ITEM packages libcli11-dev libnanoflann-dev libx11-dev nlohmann-json3-dev)
list(JOIN packages ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS)

install(FILES LICENSE DESTINATION share/doc/limber RENAME copyright COMPONENT program)
install(FILES LICENSE DESTINATION share/doc/liblimber-dev RENAME copyright COMPONENT development)

include(CPack)
