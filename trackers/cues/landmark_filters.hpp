#pragma once

#include <optional>

#include "trackers/cues/cue.hpp"
#include "trackers/learning/feature_maps.hpp"

namespace limber::tracking {

/// Draws each landmark to where its learned filter responds, coarse to fine. The spread of the response is
/// the match's covariance, so a landmark on a plain edge is free to slide (Saragih, Lucey and Cohn 2011).
class LandmarkFilterCue final : public Cue {
 public:
  /// With no `filters`, it learns them from the first frame.
  LandmarkFilterCue(Points mean, std::vector<Eigen::MatrixXf> filters)
      : mean_(std::move(mean)), filters_(std::move(filters)) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::optional<Recognition> recognise(const View& view) const override;
  void learn(const View& view) override;
  [[nodiscard]] std::optional<double> familiarity(const View& view) const override;

 private:
  Points mean_;
  std::vector<Eigen::MatrixXf> filters_;
  std::optional<FeatureMaps> maps_;
  std::vector<float> responses_;  ///< The best near each landmark, in the latest round.
};

/// All that an outline encloses, but for the surroundings of the vertices that were not found.
[[nodiscard]] Recognition recognition_of(const View& view, const std::vector<bool>& found);

}  // namespace limber::tracking
