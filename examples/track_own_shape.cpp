// Tracks an egg-shaped outline with a model that limber does not have. Usage: track_own_shape VIDEO MASK

#include <iostream>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>
#include <numbers>

/// An ellipse of length 2 that is wider at one end. limber adds its position, angle and scale.
class Egg final : public limber::ParametricShape {
 public:
  [[nodiscard]] std::vector<limber::Parameter> parameters() const override {
    return {{.name = "width", .value = 0.7, .spread = 0.3}, {.name = "taper", .value = 0.1, .spread = 0.2}};
  }

  [[nodiscard]] limber::Mesh mesh(const Eigen::VectorXd& values) const override {
    constexpr int count = 100;
    limber::Mesh outline;
    outline.vertices.resize(3, count);
    for (int i = 0; i < count; ++i) {
      const double angle = 2 * std::numbers::pi * i / count;
      const double x = std::cos(angle);
      outline.vertices.col(i) << x, values[0] * (1 - values[1] * x) * std::sin(angle), 0;
      outline.segments.push_back({i, (i + 1) % count});
    }
    return outline;
  }
};

int main(int argc, char** argv) try {
  if (argc != 3) {
    throw limber::InputError("usage: track_own_shape VIDEO MASK");
  }
  const auto video = limber::open_recording(argv[1], {.with_depth = false});
  limber::Tracker tracker(video->next().value(), limber::read_mask(argv[2]),
                          {.object = "outline", .shape = std::make_shared<Egg>()});
  while (const auto frame = video->next()) {
    const limber::Result& result = tracker.track(*frame);
    std::cout << to_string(result.status);
    for (const auto& [name, value] : result.parameters) {
      std::cout << ' ' << name << '=' << value;
    }
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
