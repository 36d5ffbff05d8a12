#pragma once

#include <filesystem>
#include <limber/shapes/mesh.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace limber::test {

/// A temporary file, whose name ends in `name`.
class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& name, std::string_view content = {});
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::filesystem::path sample(std::string_view name);
/// The files below a folder of data/meshes, in the order of their names.
std::vector<std::filesystem::path> samples_in(std::string_view folder);

std::string content_of(const std::filesystem::path& path);
/// `text` with every `from` replaced. Throws if there is none, so that a test cannot miss its mark.
std::string replaced(std::string text, std::string_view from, std::string_view to);
Mesh read_content(const std::filesystem::path& name, std::string_view content);

/// Twice the triangle's area, along its normal.
Eigen::Vector3d area_vector(const Mesh& mesh, const Triangle& triangle);

}  // namespace limber::test
