#include <algorithm>
#include <limber/vision/mask_io.hpp>
#include <opencv2/imgproc.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/mask_labels.hpp"

namespace limber {
namespace {

/// PNG optimisers store grey pictures with a palette too, in any order. Those indices mean nothing.
bool indices_are_labels(const StoredImage& image) {
  constexpr std::size_t most_grey_labels = 16;
  const cv::Mat3b palette = image.palette;
  const std::vector<int> used = mask_labels(image.pixels);
  const auto is_grey = [&](int index) { return palette(index) == cv::Vec3b::all(palette(index)[0]); };
  const auto is_black = [&](int index) { return palette(index) == cv::Vec3b(); };
  if (!std::ranges::all_of(used, is_grey)) {
    return true;
  }
  return used.size() <= most_grey_labels && (is_black(0) || std::ranges::none_of(used, is_black));
}

/// Beside other indices, 255 is DAVIS's mark for "unknown".
cv::Mat without_void(cv::Mat indices) {
  if (mask_labels(indices).size() > 1) {
    indices.setTo(0, indices == 255);
  }
  return indices;
}

/// A grey picture with labels above 255, in 16 bits; otherwise nothing. Its brightest value tells them from
/// shares of 65535, and where that is in doubt its shapes do.
cv::Mat wide_labels(const cv::Mat& pixels) {
  double largest = 0;
  cv::minMaxIdx(pixels.reshape(1), nullptr, &largest);
  if (pixels.channels() != 1 || largest <= 255 || largest >= 65535) {
    return {};
  }
  cv::Mat labels;
  pixels.convertTo(labels, CV_16U);
  return largest < 32768 || is_made_of_blobs(labels) ? labels : cv::Mat();
}

/// Keeps small whole numbers, which are labels, and scales shares of 1 and of 65535 to 255.
cv::Mat to_8_bits(const cv::Mat& pixels) {
  if (pixels.depth() == CV_8U) {
    return pixels;
  }
  double largest = 0;
  cv::minMaxIdx(pixels.reshape(1), nullptr, &largest);
  cv::Mat result;
  if (largest > 255) {
    pixels.convertTo(result, CV_8U, 1.0 / 257, 0.499);  // Rounds up, so that no label becomes background.
  } else {
    pixels.convertTo(result, CV_8U, pixels.depth() >= CV_32F && largest <= 1 ? 255 : 1);
  }
  return result;
}

/// One value for each colour: its brightness, and at least 1 on whatever is painted. Where a picture has
/// transparency, all that is opaque is painted, even black.
cv::Mat to_one_channel(const cv::Mat& pixels) {
  if (pixels.channels() == 1) {
    return pixels;
  }
  std::vector<cv::Mat> channels;
  cv::split(pixels, channels);
  cv::Mat painted = (channels[0] | channels[1] | channels[2]) > 0;
  if (channels.size() == 4 && cv::countNonZero(channels[3] < 128) > 0) {
    painted = channels[3] >= 128;
  }
  cv::Mat brightness;
  cv::cvtColor(pixels, brightness, cv::COLOR_BGR2GRAY);
  return cv::max(brightness, 1) & painted;
}

}  // namespace

cv::Mat read_mask(const std::filesystem::path& file) {
  const StoredImage image = read_image(file);
  if (image.pixels.channels() == 2) {
    reject(file, "a mask must be grey, RGB or have a palette. Save it as a grey PNG.");
  }
  if (!image.palette.empty() && indices_are_labels(image)) {
    return without_void(image.pixels);
  }
  if (cv::Mat labels = wide_labels(image.pixels); !labels.empty()) {
    return labels;
  }
  return harden_edges(to_one_channel(to_8_bits(image.colors())));
}

void write_mask(const std::filesystem::path& file, const cv::Mat& mask) {
  write_image(file, mask);
}

}  // namespace limber
