#pragma once

#include <filesystem>

#include "io/folders/text_output.hpp"
#include "io/results/scene.hpp"

namespace limber::io {

/// A VTU file for each object in each frame, and the PVD file with which ParaView plays them.
class MeshSeries {
 public:
  /// A mesh is written in `draft`, and has its place in `folder` only once it is whole.
  MeshSeries(const std::filesystem::path& folder, const std::filesystem::path& draft);

  /// The name in the folder of the mesh of one of `results`.
  [[nodiscard]] static std::string file_of(std::size_t frame, const std::vector<Result>& results,
                                           std::size_t object);

  void add(std::size_t frame, double time_s, const std::vector<Result>& results);
  [[nodiscard]] TextOutput& index() { return index_; }

 private:
  std::filesystem::path folder_;
  std::filesystem::path unfinished_;
  TextOutput index_;
};

}  // namespace limber::io
