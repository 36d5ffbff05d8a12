#pragma once

#include <filesystem>
#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber {

/// Writes a VTK unstructured grid, which ParaView opens: the mesh's tetrahedra, else its triangles, else its
/// segments. The point data are `visible` and, for a curve, `radius`.
///
/// Throws std::invalid_argument unless there is one flag for each vertex, and std::system_error if the file
/// cannot be written.
void write_vtu(const std::filesystem::path& path, const Mesh& mesh, const std::vector<bool>& vertex_visible);

}  // namespace limber
