#pragma once

#include <limber/shapes/mesh.hpp>
#include <limber/vision/frame.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace limber::simulation {

inline constexpr double frame_interval_s = 1.0 / 30;

struct SimulationOptions {
  std::string object;  ///< The name of a kind of object.
  cv::Size size{640, 480};
  int frames = 120;         ///< At 30 a second. The action fills them, so fewer make it faster.
  unsigned seed = 1;        ///< Of the camera's place and noise.
  double bearing_rad = 0;   ///< How far round the table from its front the camera starts,
  double circling_rad = 0;  ///< and how much farther it goes by the end.
};

/// The object as it really is, in the camera's frame.
struct Truth {
  Points vertices;            ///< Of a rope's centre line, or of a surface.
  std::vector<bool> visible;  ///< One for each vertex.
  cv::Mat mask;               ///< 255 on the visible part of the object, 0 elsewhere.
};

struct SimulatedFrame {
  Frame frame;  ///< With colour, 16-bit depth and grippers.
  Truth truth;
  Eigen::Isometry3d to_table;  ///< From the camera's frame.
};

class Renderer;
struct SceneObject;

[[nodiscard]] cv::RNG seeded(unsigned seed);

/// One noisy frame, with no time and no grippers. The first of `props` is the object.
[[nodiscard]] SimulatedFrame film(const Mesh& object, const std::vector<SceneObject>& props,
                                  Renderer& renderer, cv::RNG& random);

/// A robot handles an object on a table while a person's arm passes over. The same options give the same
/// frames.
class SimulatedRecording {
 public:
  /// Throws InputError if there is no scene of that object.
  explicit SimulatedRecording(const SimulationOptions& options);
  SimulatedRecording(const SimulatedRecording&) = delete;
  SimulatedRecording& operator=(const SimulatedRecording&) = delete;
  ~SimulatedRecording();

  /// The next frame, or nothing after the last.
  [[nodiscard]] std::optional<SimulatedFrame> next();

  /// A frame in which there is nothing on the table.
  [[nodiscard]] Frame bare_table();

  /// Gravity's direction in the camera's frame.
  [[nodiscard]] Eigen::Vector3d down() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limber::simulation
