#pragma once

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// Each measured point of the object draws the nearest exposed part of a surface towards it. A point of a
/// lower layer does not: it shows that the layer above has gone.
class DepthCue final : public Cue {
 public:
  explicit DepthCue(bool has_layers = false);
  ~DepthCue() override;

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<DepthCue>(has_layers_);
  }

 private:
  class Surface;

  /// Returns whether the point is of a layer that the model has under another.
  bool match_lower_layer(const View& view, const Round& round, const Eigen::Vector3d& point,
                         std::vector<Match>& matches);

  bool has_layers_;
  std::unique_ptr<const Surface> exposed_;
  std::unique_ptr<const Surface> covered_;  ///< Made when it is first needed.
  std::vector<Eigen::Vector3d> cloud_;
};

}  // namespace limber::tracking
