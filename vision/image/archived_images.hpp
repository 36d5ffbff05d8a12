#pragma once

#include <concepts>
#include <limber/vision/camera.hpp>
#include <opencv2/core/mat.hpp>

#include "core/archive.hpp"

namespace limber::vision {

[[nodiscard]] NumberBlock block_of(const cv::Mat& image);

/// Nothing if no image has such numbers.
[[nodiscard]] std::optional<cv::Mat> image_of(const NumberBlock& block);

void serialise_camera(const Archive& archive, Camera& camera);

}  // namespace limber::vision

namespace limber {

/// An image that is read shares its pixels with no other.
template <std::derived_from<cv::Mat> Image>
struct Packing<Image> {
  static NumberBlock pack(const Image& image) { return vision::block_of(image); }
  static bool unpack(const NumberBlock& block, Image& image) {
    const std::optional<cv::Mat> saved = vision::image_of(block);
    const bool fits =
        saved && (std::same_as<Image, cv::Mat> || saved->empty() || saved->type() == Image().type());
    if (fits) {
      image = *saved;
    }
    return fits;
  }
};

}  // namespace limber
