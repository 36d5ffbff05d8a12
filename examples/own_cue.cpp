// Tracks a rope with one more cue: the depth of the pixel under each vertex. Usage: own_cue RECORDING MASK

#include <iostream>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>

namespace {

/// Projective data association, as in KinectFusion. It is for 16-bit depth.
class DepthUnderVertices final : public limber::plugin::Cue {
 public:
  [[nodiscard]] std::vector<limber::plugin::Spring> match(const limber::Frame& frame,
                                                          const limber::Mesh& rope) const override {
    constexpr double noise_m = 0.005;
    std::vector<limber::plugin::Spring> springs;
    for (int vertex = 0; vertex < rope.vertices.cols() && frame.depth.type() == CV_16UC1; ++vertex) {
      const Eigen::Vector3d point = frame.pose.inverse() * Eigen::Vector3d(rope.vertices.col(vertex));
      const Eigen::Vector2d place = frame.camera.project(point);
      const cv::Point pixel(cvRound(place.x()), cvRound(place.y()));
      if (!cv::Rect({}, frame.size()).contains(pixel)) {
        continue;
      }
      const double axis_m = frame.depth.at<std::uint16_t>(pixel) / frame.depth_counts_per_m + rope.radius_m;
      if (std::abs(axis_m - point.z()) <
          2 * noise_m) {  // Anything farther off is a hole, a hand or the table.
        const Eigen::Vector3d ray = frame.pose.linear() * point.normalized();
        springs.push_back({{{vertex, 1}},
                           frame.pose * frame.camera.back_project(place, axis_m),
                           ray * ray.transpose() / (noise_m * noise_m)});
      }
    }
    return springs;
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    throw limber::InputError("usage: own_cue RECORDING MASK");
  }
  const auto recording = limber::open_recording(argv[1]);
  limber::Tracker tracker(recording->next().value(), limber::read_mask(argv[2]),
                          {.object = "rope", .plugins = {.cues = {std::make_shared<DepthUnderVertices>()}}});
  while (const auto frame = recording->next()) {
    const limber::Result& result = tracker.track(*frame);
    std::cout << to_string(result.status) << ' ' << result.points.front().position.transpose() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
