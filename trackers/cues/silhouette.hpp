#pragma once

#include "shapes/mesh/geometry.hpp"
#include "trackers/cues/cue.hpp"

namespace limber {

/// The outline of a surface goes to where the object stops, unless it stops because something covers it.
class SilhouetteCue final : public Cue {
 public:
  explicit SilhouetteCue(const Mesh& mesh) : edges_(edges_of(mesh.triangles)) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<SilhouetteCue>(*this);
  }

 private:
  std::vector<Edge> edges_;
};

}  // namespace limber
