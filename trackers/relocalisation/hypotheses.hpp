#pragma once

#include "trackers/relocalisation/detector.hpp"

namespace limber::tracking {

/// The best few ways to lay the seen side of a configuration on a cloud, from turns all round `axis`.
[[nodiscard]] std::vector<Hypothesis> rigid_hypotheses(const Configuration& configuration,
                                                       const Points& cloud, const Eigen::Vector3d& axis,
                                                       std::size_t count);

/// The ways to lay a rope along a line that may be only a part of it: either way, from either end, and
/// so that what lies on it stays where it is.
[[nodiscard]] std::vector<Hypothesis> hypotheses_along(const Configuration& rope, const Points& line,
                                                       double slack_m);

/// The configuration moved onto the anchors, and bent to them.
[[nodiscard]] Hypothesis anchored_hypothesis(const Configuration& configuration, std::vector<Match> anchors);

}  // namespace limber::tracking
