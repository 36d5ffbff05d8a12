#pragma once

#include "shapes/mesh/geometry.hpp"
#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// The outline of a surface goes to where the object stops, unless it stops because something covers it.
class SilhouetteCue final : public Cue {
 public:
  explicit SilhouetteCue(const Mesh& mesh) : edges_(shapes::edges_of(mesh.triangles)) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<SilhouetteCue>(*this);
  }

 private:
  std::vector<shapes::Edge> edges_;
};

}  // namespace limber::tracking
