// Tracks a rope with a predictor for something that is dragged. Usage: own_motion_model RECORDING MASK

#include <iostream>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>

namespace {

/// Friction soon stops a rope that moves sideways, while one that is pulled follows its own path.
class FollowTheLeader final : public limber::plugin::MotionModel {
 public:
  [[nodiscard]] limber::Points predict(const limber::Mesh& rope, const limber::Points& velocity,
                                       double step_s) const override {
    constexpr double sideways_s = 0.03;
    const Eigen::Index last = rope.vertices.cols() - 1;
    limber::Points next = rope.vertices;
    for (Eigen::Index vertex = 0; vertex <= last; ++vertex) {
      const Eigen::Vector3d axis = (rope.vertices.col(std::min(vertex + 1, last)) -
                                    rope.vertices.col(std::max<Eigen::Index>(vertex - 1, 0)))
                                       .normalized();
      const Eigen::Vector3d along = axis.dot(velocity.col(vertex)) * axis;
      next.col(vertex) += step_s * (along + std::exp(-step_s / sideways_s) * (velocity.col(vertex) - along));
    }
    return next;
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    throw limber::InputError("usage: own_motion_model RECORDING MASK");
  }
  const auto recording = limber::open_recording(argv[1]);
  limber::Tracker tracker(
      recording->next().value(), limber::read_mask(argv[2]),
      {.object = "rope", .plugins = {.motion_model = std::make_shared<FollowTheLeader>()}});
  while (const auto frame = recording->next()) {
    const limber::Result& result = tracker.track(*frame);
    std::cout << to_string(result.status) << ' ' << result.points.front().position.transpose() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
