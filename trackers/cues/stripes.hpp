#pragma once

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// The hues along a rope, such as those of a plug or a tag. They pull at nothing, but tell its ends apart.
class StripesCue final : public Cue {
 public:
  void match(const View& /*view*/, const Round& /*round*/, std::vector<Match>& /*matches*/) override {}
  [[nodiscard]] std::optional<double> familiarity(const View& view) const override;
  void learn(const View& view) override;

 private:
  /// One for each of a few stretches, if it shows.
  using Hues = std::vector<std::optional<Eigen::Vector2d>>;

  [[nodiscard]] static Hues hues_along(const View& view);

  Hues first_;
};

}  // namespace limber::tracking
