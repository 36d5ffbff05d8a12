#pragma once

#include <array>
#include <limber/trackers/tracker.hpp>
#include <vector>

namespace limber::simulation {

/// A frame and what is true of it.
struct LabelledFrame {
  Frame frame;
  cv::Mat1b mask;  ///< 255 on the visible part of the object.
  Points points;   ///< Material points, in the terms of `TrackedPoint::position`. There may be none.
};

enum class Fault {
  cover,        ///< A board hides all of the object.
  absence,      ///< It leaves the image and comes back.
  jump,         ///< It is 20 cm away in the next frame, and turned; in video, a quarter of the image.
  lights,       ///< They go dim and warm, and later come back.
  blank_depth,  ///< The camera gives colour alone.
  twin,         ///< A copy of the object comes up, touches it, and goes again.
};

inline constexpr std::array all_faults{Fault::cover,  Fault::absence,     Fault::jump,
                                       Fault::lights, Fault::blank_depth, Fault::twin};

[[nodiscard]] std::string_view to_string(Fault fault);

struct FaultPlan {
  Fault fault = Fault::cover;
  int start = 20;   ///< The first frame that it touches.
  int frames = 60;  ///< For which it is at its height. A jump takes none.
  int ramp = 12;    ///< The frames that a board, the object or its twin takes to come or to go.
  double side = 1;  ///< 1 or -1: which way things move.
  Eigen::Vector3d down = Eigen::Vector3d::UnitY();  ///< With depth, things turn about this at the camera.

  /// The first frame after it.
  [[nodiscard]] int end() const;
};

/// What a jump is fairly compared with: the object glides to the same place over the frames before it.
[[nodiscard]] std::vector<LabelledFrame> with_glide(std::vector<LabelledFrame> recording,
                                                    const FaultPlan& jump);

/// Paints a fault into a recording, in which the object goes on moving. The recording must reach its end.
[[nodiscard]] std::vector<LabelledFrame> with_fault(std::vector<LabelledFrame> recording,
                                                    const FaultPlan& plan);

}  // namespace limber::simulation
