#include "simulation/simulated_recording.hpp"

#include "core/numbers.hpp"
#include "simulation/animation.hpp"
#include "simulation/renderer.hpp"
#include "simulation/sensor.hpp"

namespace limber::simulation {
namespace {

Eigen::Vector3d camera_position(cv::RNG& random) {
  Eigen::Vector3d eye(0, -0.42, 0.7);
  eye.x() += random.uniform(-0.06, 0.06);
  eye.z() += random.uniform(-0.03, 0.03);
  return eye;
}

/// Whether the object shows at the point's own depth. A point on its outline may round to a pixel just off
/// it, so all four pixels around it count.
bool shows(const RenderedFrame& rendered, const Camera& camera, const Eigen::Vector3d& point,
           double radius_m) {
  const double slack_m = 1.5 * radius_m + 2 * point.z() / camera.fx;
  const Eigen::Vector2d pixel = camera.project(point);
  const cv::Point corner(nearest_int(pixel.x() - 0.5), nearest_int(pixel.y() - 0.5));
  return std::ranges::any_of(std::array<cv::Point, 4>{{{0, 0}, {1, 0}, {0, 1}, {1, 1}}}, [&](cv::Point step) {
    const cv::Point near = corner + step;
    return cv::Rect({}, rendered.mask.size()).contains(near) && rendered.mask(near) != 0 &&
           rendered.depth_m(near) > point.z() - slack_m;
  });
}

Frame sensed(const RenderedFrame& rendered, const Renderer& renderer, cv::RNG& random) {
  Frame frame;
  frame.color = sense_color(rendered.color, random);
  frame.depth = sense_depth(rendered.depth_m, random);
  frame.camera = renderer.camera();
  return frame;
}

}  // namespace

cv::RNG seeded(unsigned seed) {
  return {seed * 0x9E3779B97F4A7C15};  // Small seeds would all start with similar numbers.
}

SimulatedFrame film(const Mesh& object, const std::vector<SceneObject>& props, Renderer& renderer,
                    cv::RNG& random) {
  const RenderedFrame rendered = renderer.film(props);
  SimulatedFrame simulated{sensed(rendered, renderer, random),
                           {object.vertices, {}, rendered.mask},
                           renderer.table_to_camera().inverse()};
  for (auto vertex : simulated.truth.vertices.colwise()) {
    vertex = renderer.table_to_camera() * Eigen::Vector3d(vertex);
    simulated.truth.visible.push_back(shows(rendered, renderer.camera(), vertex, object.radius_m));
  }
  return simulated;
}

struct SimulatedRecording::State {
  explicit State(SimulationOptions given)
      : options(std::move(given)),
        random(seeded(options.seed)),
        animation(make_scene(options.object)),
        front(camera_position(random)),
        renderer(renderer_at(0)) {}

  [[nodiscard]] Renderer renderer_at(double progress) const {
    return {options.size, Eigen::AngleAxisd(options.bearing_rad + progress * options.circling_rad,
                                            Eigen::Vector3d::UnitZ()) *
                              front};
  }

  SimulationOptions options;
  int index = 0;
  cv::RNG random;
  Animation animation;
  Eigen::Vector3d front;
  Renderer renderer;
};

SimulatedRecording::SimulatedRecording(const SimulationOptions& options)
    : state_(std::make_unique<State>(options)) {}

SimulatedRecording::~SimulatedRecording() = default;

std::optional<SimulatedFrame> SimulatedRecording::next() {
  auto& [options, index, random, animation, front, renderer] = *state_;
  if (index >= options.frames) {
    return std::nullopt;
  }
  if (index > 0) {
    const double progress = index / (options.frames - 1.0);
    animation.advance(progress, frame_interval_s);
    if (options.circling_rad != 0) {
      renderer = state_->renderer_at(progress);
    }
  }
  SimulatedFrame simulated = film(animation.object(), animation.props(), renderer, random);
  simulated.frame.time_s = index * frame_interval_s;
  int id = 0;
  for (const Eigen::Vector3d& place : animation.grippers()) {
    simulated.frame.grippers.push_back({id++, renderer.table_to_camera() * place});
  }
  ++index;
  return simulated;
}

Frame SimulatedRecording::bare_table() {
  Frame frame = sensed(state_->renderer.film({}), state_->renderer, state_->random);
  frame.time_s = state_->index * frame_interval_s;
  return frame;
}

Eigen::Vector3d SimulatedRecording::down() const {
  return -state_->renderer.table_to_camera().linear().col(2);
}

}  // namespace limber::simulation
