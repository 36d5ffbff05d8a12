find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
limber_require(PkgConfig::limber_icu-uc)

limber_add_library(mesh_io
  assembly.cpp
  base64.cpp
  cell_soup.cpp
  checks.cpp
  legacy_vtk.cpp
  obj.cpp
  ply.cpp
  read_mesh.cpp
  scalars.cpp
  scanner.cpp
  stl.cpp
  text.cpp
  vtk_cells.cpp
  vtu.cpp
  write_vtu.cpp)
target_link_libraries(limber_mesh_io PUBLIC limber::shapes PRIVATE pugixml::pugixml ZLIB::ZLIB PkgConfig::limber_icu-uc)
