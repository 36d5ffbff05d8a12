#pragma once

#include <limber/trackers/result.hpp>

namespace limber::tracking {

/// By how much the points have moved against each other, as a mean.
[[nodiscard]] double deformation_between(const std::vector<TrackedPoint>& earlier,
                                         const std::vector<TrackedPoint>& later);

/// A level set has no nodes, and so no Hessian from which a posterior could follow.
///
/// Gives each point of `result` its uncertainty, from the points as they were `step_s` earlier, if they were.
/// `noise` is that of one measurement, in the unit of the positions.
///
/// A hidden point is soon as uncertain as the seen ones move, but the object holds together: it gets no more
/// so than its distance from the nearest seen part allows.
void update_uncertainty(Result& result, const std::vector<TrackedPoint>& earlier, double step_s,
                        double noise);

}  // namespace limber::tracking
