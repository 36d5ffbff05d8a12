#pragma once

#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <limber/vision/frame.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vision/recordings/calibration.hpp"

namespace limber {

/// Frames per second where neither the user nor the recording says.
inline constexpr double usual_fps = 30;

/// Colour, depth or both as they were taken at one time. Decoding waits, so that skipping a shot is cheap.
struct Shot {
  double time_s = 0;               ///< By the recording's own clock.
  std::function<Frame()> develop;  ///< Gives the images and the unit of depth. May throw Malformed.
  std::string color_name{};        ///< Where each image lies, if it has a file of its own.
  std::string depth_name{};
};

/// Gives the next shot, or nothing from the end on. May throw Malformed.
using Shots = std::function<std::optional<Shot>()>;

/// The camera's pose in the world at a frame, and at a time of the recording's clock.
using PoseTrack = std::function<Eigen::Isometry3d(std::size_t frame, double time_s)>;

/// By subject, so that a later word on one replaces the earlier.
using Warnings = std::map<std::string, std::string>;

/// A recording or a camera as its format has it. All that formats have in common is left to ReelSource.
struct Reel {
  std::filesystem::path path;
  std::string format;
  Shots shots{};
  Rig rig{};
  std::optional<std::size_t> count{};  ///< Exact if there are `frame_names`.
  std::optional<double> fps{};
  std::vector<std::string> frame_names{};  ///< If each frame has a file.
  PoseTrack pose{};
  /// For clouds: the pose, in their own frame, of the camera that draws them. `pose` is then that frame's.
  Eigen::Isometry3d mount = Eigen::Isometry3d::Identity();
  std::vector<std::string> notes{};  ///< Further lines for `limber info`.
  std::shared_ptr<Warnings> warnings = std::make_shared<Warnings>();
  bool has_plain_pictures = false;  ///< Whether users can open its pictures, and so draw on them as they are.
  bool is_live = false;

  void warn(const std::string& subject, std::string_view problem) const;
};

void warn_of_cut(Warnings& warnings, const std::filesystem::path& file);
void warn_of_lone(Warnings& warnings, const std::filesystem::path& file, std::size_t colors,
                  std::size_t depths);

/// Shots, with a look at those to come. An error waits until the shots before it have been taken.
class ShotQueue {
 public:
  explicit ShotQueue(Shots shots) : shots_(std::move(shots)) {}

  /// Null past the end or an error.
  [[nodiscard]] const Shot* peek(std::size_t ahead = 0);
  std::optional<Shot> take();

  /// The median time between the next few shots, if there are two.
  [[nodiscard]] std::optional<double> interval_s();
  [[nodiscard]] double fps() { return 1 / interval_s().value_or(1 / usual_fps); }

 private:
  Shots shots_;
  std::deque<Shot> queue_;
  std::exception_ptr error_;
  bool has_ended_ = false;
};

[[nodiscard]] Shots one_by_one(std::vector<Shot> shots);

/// The colour of one shot with the depth of another.
[[nodiscard]] Shot joined(Shot color, Shot depth);

/// Pairs colour and depth by time, the smallest gap first, and warns through `reel` of what is left over.
/// The widest gap is by default three quarters of a frame. Either may be null, and leaves the other as it is.
[[nodiscard]] Shots paired(Shots color, Shots depth, const Reel& reel,
                           std::optional<double> widest_gap_s = {});

}  // namespace limber
