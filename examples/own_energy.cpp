// Tracks a cable that cannot bend more tightly than a given radius. Usage: own_energy RECORDING MASK

#include <iostream>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>

namespace {

/// Half the square of each joint's bend beyond the limit, in units of its slack.
class BendLimit final : public limber::plugin::Energy {
 public:
  [[nodiscard]] std::vector<limber::plugin::Spring> linearise(const limber::Mesh& rest,
                                                              const limber::Points& vertices) const override {
    constexpr double least_radius_m = 0.03;
    constexpr double slack_share = 0.2;
    const double spacing_m = (rest.vertices.col(1) - rest.vertices.col(0)).norm();
    const double most_m = spacing_m * spacing_m / least_radius_m;  // The second difference on such a circle.
    std::vector<limber::plugin::Spring> springs;
    for (int joint = 1; joint + 1 < vertices.cols(); ++joint) {
      const Eigen::Vector3d bend =
          vertices.col(joint - 1) - 2 * vertices.col(joint) + vertices.col(joint + 1);
      if (bend.norm() > most_m) {
        const Eigen::Vector3d way = bend.normalized();
        springs.push_back({{{joint - 1, 1}, {joint, -2}, {joint + 1, 1}},
                           most_m * way,
                           way * way.transpose() / std::pow(slack_share * most_m, 2)});
      }
    }
    return springs;
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    throw limber::InputError("usage: own_energy RECORDING MASK");
  }
  const auto recording = limber::open_recording(argv[1]);
  limber::Tracker tracker(recording->next().value(), limber::read_mask(argv[2]),
                          {.object = "rope", .plugins = {.energies = {std::make_shared<BendLimit>()}}});
  while (const auto frame = recording->next()) {
    const limber::Result& result = tracker.track(*frame);
    std::cout << to_string(result.status) << ' ' << result.points.front().position.transpose() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
