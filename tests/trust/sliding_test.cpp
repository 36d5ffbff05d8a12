// No image shows a plain rope sliding along itself, but for its tips.

#include <limber/trackers/tracker.hpp>

#include "shapes/mesh/geometry.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/scene.hpp"
#include "trackers/relocalisation/hypotheses.hpp"

namespace limber::test {
namespace {

/// A straight rope on a table that faces the camera. After the first frame a board may cover its right end.
class RopeOnTable {
 public:
  static constexpr double radius_m = 0.006;
  static constexpr double depth_m = 0.6;
  static constexpr double half_m = 0.2;

  explicit RopeOnTable(bool has_board) : has_board_(has_board) {
    const auto [frame, mask] = picture(-half_m, half_m);
    tracker_.emplace(frame, mask,
                     TrackerOptions{.object = "rope", .points = {Eigen::Vector3d(0, 0, depth_m - radius_m)}});
  }

  /// How far to the right the tracker has the middle, when the tips show at these places.
  double middle_m(double left_m, double right_m) {
    ++index_;
    return tracker_.value().track(picture(left_m, right_m).first).points.front().position.x();
  }

  [[nodiscard]] const Result& result() const { return tracker_.value().result(); }

 private:
  [[nodiscard]] std::pair<Frame, cv::Mat1b> picture(double left_m, double right_m) const {
    constexpr int balls = 200;
    Scene scene;
    scene.add(wall_at(depth_m + radius_m));
    cv::Mat1b mask(image_size, 0);
    for (int ball = 0; ball <= balls; ++ball) {
      mask |= scene.add_ball({std::lerp(left_m, right_m, 1.0 * ball / balls), 0, depth_m}, radius_m);
    }
    if (has_board_ && index_ > 0) {
      scene.add(wall_at(0.4), {200, 200, 200}, region(cv::Rect(215, 60, 105, 120)));
    }
    const Observation seen = scene.observed(index_ + 1);
    Frame frame;
    frame.color = seen.color.clone();
    frame.depth = seen.depth.clone();
    frame.camera = camera;
    frame.time_s = index_ / 30.0;
    return {frame, mask};
  }

  bool has_board_;
  int index_ = 0;
  std::optional<Tracker> tracker_;
};

TEST_CASE("A rope that turns out longer than its model is the more uncertain for what is unexplained") {
  const auto uncertainty_with = [](double right_m) {
    RopeOnTable rope(false);
    for (int frame = 1; frame <= 20; ++frame) {
      rope.middle_m(-RopeOnTable::half_m, right_m);
    }
    return rope.result().points.front().uncertainty;
  };
  CHECK(uncertainty_with(1.55 * RopeOnTable::half_m) > 3 * uncertainty_with(RopeOnTable::half_m));
}

TEST_CASE("A rope that is pulled along itself by a tip in view does not lag") {
  const auto [has_board, step_m] = GENERATE(
      table<bool, double>({{false, 0.001}, {false, 0.004}, {false, -0.004}, {true, -0.001}, {true, -0.004}}));
  CAPTURE(has_board, step_m);
  RopeOnTable rope(has_board);
  for (int frame = 1; frame <= 15; ++frame) {
    const double shift_m = frame * step_m;
    CHECK(std::abs(rope.middle_m(shift_m - RopeOnTable::half_m, shift_m + RopeOnTable::half_m) - shift_m) <
          0.003);
  }
}

TEST_CASE("A tip that seems to give way does not push the rest of a rope across the table") {
  constexpr double error_m = 0.008;
  RopeOnTable rope(true);
  double middle_m = 0;
  for (int frame = 1; frame <= 15; ++frame) {
    middle_m = rope.middle_m((frame > 3 ? error_m : 0) - RopeOnTable::half_m, RopeOnTable::half_m);
  }
  CHECK(std::abs(middle_m) < error_m / 4);
}

TEST_CASE("One guess for a part of a rope leaves it where it was, whichever way it was traced") {
  const Points vertices = straight_rope(41, 0.4).vertices;
  const Configuration rope{vertices, vertices, {}};
  const int first = GENERATE(3, 7, 16);
  Points part = vertices.middleCols(first, 21);
  if (GENERATE(false, true)) {
    part.rowwise().reverseInPlace();
  }
  CHECK(std::ranges::any_of(hypotheses_along(rope, part, 0.001), [&](const Hypothesis& guess) {
    return std::ranges::all_of(guess.anchors, [&](const Match& anchor) {
      return (anchor.at.of(vertices) - anchor.target).norm() < 1e-6;
    });
  }));
}

}  // namespace
}  // namespace limber::test
