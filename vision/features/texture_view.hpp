#pragma once

#include <Eigen/Geometry>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::vision {

/// A small copy of a textured surface as one image shows it, to be found in another by its keypoints (SIFT;
/// Lowe, IJCV 2004).
class TextureView {
 public:
  TextureView() = default;

  /// The surface is the hull of `pixels`. The image is grey, BGR or BGRA, of 8 bits.
  TextureView(const cv::Mat& image, const Eigen::Matrix2Xd& pixels);

  struct Sighting {
    const TextureView* view;
    Eigen::Affine2d map;  ///< From the pixels of the view's image to those of the one searched.
  };

  /// The first of `views` for which many keypoints agree on one map.
  [[nodiscard]] static std::optional<Sighting> find_any(std::span<const TextureView* const> views,
                                                        const cv::Mat& image);

  void serialise(const Archive& archive);

 private:
  cv::Mat1b grey_;
  cv::Mat1b mask_;
  cv::Point corner_;  ///< Of the copy, in its image.
  int pitch_ = 1;     ///< Pixels of the image to one of the copy.
};

}  // namespace limber::vision
