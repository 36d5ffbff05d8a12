#include <limber/shapes/mesh_io.hpp>

#include "fuzz/fuzzing.hpp"

void limber::fuzz::feed(std::string_view bytes) {
  for (const char* const name : {"input.obj", "input.ply", "input.stl", "input.vtk", "input.vtu"}) {
    allowing_refusal([&] { return read_mesh(as_file(bytes, name)); });
  }
}
