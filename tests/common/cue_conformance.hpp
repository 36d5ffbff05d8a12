#pragma once

#include <Eigen/Eigenvalues>

#include "tests/catch.hpp"
#include "tests/rooms.hpp"
#include "trackers/models/recipes.hpp"

namespace limber::test {

/// What every cue must do. It takes those of the model that `options` name, as that follows `first` into
/// `second`, which shows the object in the same place.
inline void check_cues(const Frame& first, const cv::Mat& mask, const Frame& second,
                       const TrackerOptions& options) {
  const std::unique_ptr<Sensor> sensor = make_sensor(first, mask, options);
  Model model = make_model(
      {sensor->observation_model(), sensor->first(), sensor->environment(), options, sensor->to_loop()});
  View view(sensor->observation_model(), sensor->first(), model.mesh);
  sensor->learn(view, judge(view));
  std::ranges::move(model.priors, std::back_inserter(model.cues));
  for (const auto& cue : model.cues) {
    cue->learn(view);
  }
  const double pixel_m = view.frame().pixel_size_m(view.distance_m());
  const Eigen::Vector3d shift = pixel_m * Eigen::Vector3d(2, 2, 0);
  sensor->load(second);
  sensor->observe(model.mesh.vertices.colwise() + shift, 8 * pixel_m, view);
  const cv::Mat1b segmented = view.frame().object.clone();

  const Match earlier{{{0, 1}}, Eigen::Vector3d::Ones(), Eigen::Matrix3d::Zero()};
  Eigen::Vector3d force = Eigen::Vector3d::Zero();
  for (const auto& cue : model.cues) {
    for (const double progress : {0.0, 0.5, 1.0}) {
      std::vector<Match> matches{earlier};
      cue->match(view, {progress, 8 * pixel_m}, matches);
      REQUIRE(matches.front().target == earlier.target);
      const auto is_on_mesh = [&](const Stencil::Term& term) {
        return term.index >= 0 && term.index < model.mesh.vertices.cols();
      };
      REQUIRE(std::ranges::all_of(matches, [&](const Match& match) {
        const Eigen::Matrix3d& stiffness = match.stiffness;
        return std::ranges::all_of(match.at, is_on_mesh) && match.target.allFinite() &&
               stiffness.isApprox(stiffness.transpose(), 1e-6) &&
               Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(stiffness).eigenvalues()[0] >=
                   -1e-6 * stiffness.trace();
      }));
      for (const Match& match : matches) {
        for (const Stencil::Term& term : match.at) {
          force += term.weight * match.stiffness * (match.target - match.at.of(view.mesh().vertices));
        }
      }
    }
    const double familiarity = cue->familiarity(view).value_or(1);
    CHECK((familiarity >= 0 && familiarity <= 1));
    const std::optional<Recognition> recognition = cue->recognise(view);
    CHECK((!recognition || (recognition->shown.size() == view.frame().size() && recognition->support >= 0)));
  }
  CHECK(cv::norm(view.frame().object, segmented) == 0);
  CHECK(force.dot(shift) < 0);  // Together they draw the model back.
}

}  // namespace limber::test
