limber_add_test(mesh_io
  bad_files_test.cpp
  read_mesh_test.cpp
  support.cpp
  write_vtu_test.cpp
  LIBRARIES limber::mesh_io)
