#pragma once

#include <limber/trackers/tracker.hpp>

namespace limber::test {

/// An ellipse, or in a volume an ellipsoid, in pixels.
struct Nucleus {
  int name;
  Eigen::Vector3d centre;
  Eigen::Vector3d half_axes{10, 8, 8};
  double brightness = 1;
};

enum class Optics { fluorescence, absorption, relief };

struct Microscope {
  Optics optics = Optics::fluorescence;
  double zoom = 1;
  int slices = 1;
  double spacing_px = 1;

  /// Of the nuclei's names, with the slices one below the other.
  [[nodiscard]] cv::Mat1w labels_of(const std::vector<Nucleus>& nuclei) const;
  [[nodiscard]] Frame frame_of(const std::vector<Nucleus>& nuclei, int index) const;
};

inline constexpr int culture_frames = 12;

/// 1 to 6 drift, and the stage jumps at frame 9. 1 condenses, and is 11 and 12 from frame 6. 2 leaves on the
/// right, 3 is gone from frame 4, 4 and 5 touch at frame 5, and 7 comes in from the left.
[[nodiscard]] std::vector<Nucleus> culture_at(int index);

/// The result whose mask has the centre of the nucleus of that name, or null.
[[nodiscard]] const Result* result_on(const std::vector<Result>& results, const std::vector<Nucleus>& nuclei,
                                      int name, double zoom = 1);

}  // namespace limber::test
