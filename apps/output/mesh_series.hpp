#pragma once

#include <filesystem>

#include "apps/output/text_output.hpp"
#include "apps/track/scene.hpp"

namespace limber::apps {

/// A VTU file for each object in each frame, and the PVD file with which ParaView plays them.
class MeshSeries {
 public:
  explicit MeshSeries(const std::filesystem::path& folder);

  void add(std::size_t frame, double time_s, const std::vector<Result>& results);
  void close();

 private:
  std::filesystem::path folder_;
  TextOutput index_;
};

}  // namespace limber::apps
