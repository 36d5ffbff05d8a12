#pragma once

#include <limber/vision/frame.hpp>
#include <opencv2/core.hpp>

#include "core/numbers.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::vision {

inline cv::Point nearest_pixel(const Eigen::Vector2d& pixel) {
  return {nearest_int(pixel.x()), nearest_int(pixel.y())};
}

inline cv::Rect grown(const cv::Rect& box, int margin) {
  return {box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

inline cv::Rect box_around(const Eigen::Matrix2Xd& pixels, int margin) {
  return grown({nearest_pixel(pixels.rowwise().minCoeff()), nearest_pixel(pixels.rowwise().maxCoeff())},
               margin);
}

/// A frame in one standard form, and what segmentation made of it. Copies share their images, so once it has
/// been handed on nobody writes to them.
struct Observation {
  static constexpr std::uint8_t likely = 128;

  Frame source;  ///< As it was given. Its images are the caller's, and are let go when the frame ends.
  Camera camera;
  Eigen::Isometry3d to_camera = Eigen::Isometry3d::Identity();  ///< From the space in which the loop works.
  cv::Mat3b color;                                              ///< May be empty.
  cv::Mat1f depth;         ///< In metres; 0 where unknown. Empty in video.
  cv::Mat1b given_mask;    ///< May be empty.
  cv::Mat1b ignored;       ///< 255 where the user wants nothing read; there depth is 0. May be empty.
  double noise_per_m = 0;  ///< The noise of a place, divided by the square of its distance.

  bool is_cut_out = false;  ///< Whether all depth but the object's was erased beforehand.

  cv::Rect region;       ///< Holds all of the object.
  cv::Mat1b object;      ///< The probability, from 0 to 255, that a pixel shows the object;
  cv::Mat1b background;  ///< and that it shows the still scene behind. The rest is clutter, such as a hand.

  /// Where optical flow took each point of the last outline. Empty if it was not measured.
  Eigen::Matrix2Xd carried;

  /// Takes the images of `frame`, unsegmented. Throws InputError, and changes nothing, if they are
  /// unusable or unlike those that it already has.
  void load(const Frame& frame);

  /// Makes the ignored pixels clutter, which hides whatever may be there.
  void blank_ignored();

  /// Saves or resumes one of video.
  void serialise_image(const Archive& archive);

  /// What may be kept when the frame has ended.
  [[nodiscard]] Observation without_source() const;

  [[nodiscard]] cv::Size size() const {
    return depth.data != nullptr ? cv::Size(depth.cols, depth.rows) : cv::Size(color.cols, color.rows);
  }
  [[nodiscard]] cv::Rect bounds() const { return {{}, size()}; }
  [[nodiscard]] float depth_at(cv::Point pixel) const { return depth.data != nullptr ? depth(pixel) : 0; }
  [[nodiscard]] bool is_object(cv::Point pixel) const {
    return bounds().contains(pixel) && object(pixel) >= likely;
  }
  [[nodiscard]] double depth_noise_m(double depth_m) const { return noise_per_m * square(depth_m); }
  [[nodiscard]] double pixel_size_m(double depth_m) const { return 2 * depth_m / (camera.fx + camera.fy); }

  /// The probability of the object between pixels, from 0 to 1.
  [[nodiscard]] double object_at(const Eigen::Vector2d& pixel) const;
};

/// Throws InputError unless the frame has depth of this size, and all else to go with it.
void check_depth_frame(const Frame& frame, cv::Size size);

/// The non-zero pixels of a user's mask, as 255. Throws InputError unless it is 8-bit and of size `size`.
[[nodiscard]] cv::Mat1b binary_mask(const cv::Mat& mask, cv::Size size);

/// The known depths under a mask.
[[nodiscard]] std::vector<float> depths_under(const cv::Mat1b& mask, const cv::Mat1f& depth);

/// The 3D points that a mask shows, thinned evenly to about `most`.
[[nodiscard]] std::vector<Eigen::Vector3d> points_under(const cv::Mat1b& mask, const Observation& frame,
                                                        int most);

}  // namespace limber::vision
