#pragma once

#include <filesystem>
#include <limber/shapes/mesh.hpp>
#include <map>
#include <string>
#include <vector>

namespace limber {

/// Reads a surface or a volume from an OBJ, PLY, STL, VTK or VTU file, in the file's own unit.
///
/// Vertices in the same place are merged and unused ones dropped. Polygons become triangles, and closed
/// surfaces face outward. Where the file has tetrahedra, they get a positive volume, `triangles` is their
/// boundary, and other cells are passed over. Throws InputError for a file that cannot be used.
Mesh read_mesh(const std::filesystem::path& path);

/// Writes a VTK unstructured grid, which ParaView opens: the mesh's tetrahedra, else its triangles, else its
/// segments. The point data are `visible`, for a curve `radius`, and `fields`, whose names are plain words.
///
/// Throws std::invalid_argument unless there is one flag and value for each vertex, and std::system_error if
/// the file cannot be written.
void write_vtu(const std::filesystem::path& path, const Mesh& mesh, const std::vector<bool>& vertex_visible,
               const std::map<std::string, Eigen::VectorXd>& fields = {});

}  // namespace limber
