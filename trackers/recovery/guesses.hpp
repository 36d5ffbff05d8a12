#pragma once

#include "trackers/recovery/seeker.hpp"

namespace limber {

/// The rigid motion that takes points nearest to their partners.
[[nodiscard]] Eigen::Affine3d rigid_motion(const Points& from, const Points& to);

/// The best few ways to lay the seen side of a posture on a cloud, from turns all round `axis`.
[[nodiscard]] std::vector<Guess> rigid_guesses(const Posture& posture, const Points& cloud,
                                               const Eigen::Vector3d& axis, std::size_t count);

/// The ways to lay a rope along a line that may be only a part of it: either way, from either end, and
/// so that what lies on it stays where it is.
[[nodiscard]] std::vector<Guess> guesses_along(const Posture& rope, const Points& line, double slack_m);

/// The posture moved onto the anchors, and bent to them.
[[nodiscard]] Guess anchored_guess(const Posture& posture, std::vector<Match> anchors);

}  // namespace limber
