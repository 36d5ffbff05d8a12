#include <fmt/core.h>
#include <algorithm>

#include <limber/vision/mask_io.hpp>
#include <opencv2/imgproc.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/images/mask_labels.hpp"

namespace limber::recordings {
namespace {

/// How many pixels of a mask lie on the image's border.
int count_on_border(const cv::Mat1b& mask) {
  cv::Mat1b border(mask.size(), 0);
  cv::rectangle(border, cv::Rect({}, border.size()), 255);
  return cv::countNonZero(mask & border);
}

/// Of two kinds of pixel that could each be the background, whether the first is. It is the one that fills
/// the image's border.
bool is_background_beside(const cv::Mat1b& one, const cv::Mat1b& other, const std::filesystem::path& file) {
  const int ones = count_on_border(one);
  const int others = count_on_border(other);
  if (std::min(ones, others) > 0 && std::max(ones, others) < 2 * std::min(ones, others)) {
    reject(
        file,
        "shows its value 0 as a colour, and has black too, so either could be the background. Save it as a "
        "grey PNG without a colour table, with the object white on black.");
  }
  return ones >= others;
}

/// ImageJ shows a binary mask through an inverting table, and other programs store black on white so.
cv::Mat without_inversion(const StoredImage& image, const std::filesystem::path& file) {
  if (!image.is_inverted || image.pixels.channels() != 1 || image.pixels.depth() > CV_16U) {
    return image.pixels;
  }
  const cv::Mat shown = image.colors();
  return is_background_beside(image.pixels == 0, shown == 0, file) ? image.pixels : shown;
}

/// Optimisers put a palette in any order, so index 0 need not be the background.
int background_index(const StoredImage& image, const std::vector<int>& used,
                     const std::filesystem::path& file) {
  const auto is_clear = [&](int index) { return image.palette(index)[3] == 0; };
  const auto is_black = [&](int index) { return image.palette(index) == cv::Vec4b(0, 0, 0, 255); };
  if (const auto clear = std::ranges::find_if(used, is_clear); is_clear(0) || clear != used.end()) {
    return is_clear(0) ? 0 : *clear;
  }
  const auto black = std::ranges::find_if(used, is_black);
  return is_black(0) || black == used.end() ||
                 is_background_beside(image.pixels == 0, image.pixels == *black, file)
             ? 0
             : *black;
}

/// Whether most of its colours lie in thin lines, and are blends of two others.
bool has_soft_edges(const StoredImage& image, std::vector<int> used) {
  constexpr double rounding = 8;  // Of a colour, in steps of 255.
  const std::size_t colors = used.size();
  used.push_back(0);
  const auto is_between = [&](int index, int from, int to) {
    const cv::Vec4d span = cv::Vec4d(image.palette(to)) - cv::Vec4d(image.palette(from));
    const cv::Vec4d offset = cv::Vec4d(image.palette(index)) - cv::Vec4d(image.palette(from));
    const double share = offset.dot(span) / span.dot(span);
    return share > 0 && share < 1 && cv::norm(offset - share * span) < rounding;
  };
  const auto is_blend = [&](int index) {
    return std::ranges::any_of(used, [&](int from) {
      return std::ranges::any_of(used, [&](int to) { return from < to && is_between(index, from, to); });
    });
  };
  const std::size_t blends = std::ranges::count_if(thin_values(image.pixels), is_blend);
  return blends > 0 && 2 * blends >= colors;
}

/// A palette of many greys is that of a grey image.
bool has_many_greys(const StoredImage& image, const std::vector<int>& used) {
  constexpr std::size_t most_grey_labels = 16;
  const auto is_grey = [&](int index) {
    const cv::Vec4b& color = image.palette(index);
    return color[0] == color[1] && color[1] == color[2];
  };
  return used.size() > most_grey_labels && std::ranges::all_of(used, is_grey);
}

/// Beside other indices, 255 is DAVIS's mark for "unknown".
cv::Mat without_void(cv::Mat indices) {
  if (mask_labels(indices).size() > 1) {
    indices.setTo(0, indices == 255);
  }
  return indices;
}

/// A grey image with labels above 255, in 16 bits; otherwise nothing. Its brightest value tells them from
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

/// One value for each colour: its brightness, and at least 1 on whatever is painted. Where an image has
/// transparency, all that is opaque is painted, even black.
cv::Mat to_one_channel(const cv::Mat& pixels) {
  if (pixels.channels() == 1) {
    return pixels;
  }
  std::vector<cv::Mat> channels;
  cv::split(pixels, channels);
  cv::Mat painted = (channels[0] | channels[1] | channels[2]) > 0;
  if (channels.size() == 4 && cv::countNonZero(channels[3] < 128) > 0) {
    double most_opaque = 0;  // An overlay is often painted half transparent.
    cv::minMaxIdx(channels[3], nullptr, &most_opaque);
    painted = channels[3] > most_opaque / 2;
  }
  cv::Mat brightness;
  cv::cvtColor(pixels, brightness, cv::COLOR_BGR2GRAY);
  return cv::max(brightness, 1) & painted;
}

/// A colour map or a classifier gives the background a value too. It is the one that fills the border.
cv::Mat without_background(cv::Mat labels) {
  constexpr double least_share = 0.9;
  if (cv::countNonZero(labels) < static_cast<int>(labels.total()) || mask_labels(labels).size() < 2) {
    return labels;
  }
  const int border_px = count_on_border(labels != 0);
  const cv::Mat1w values = labels;
  const cv::Mat first = values == values(0, 0);
  const cv::Mat last = values == values(values.rows - 1, values.cols - 1);
  for (const cv::Mat& candidate : {first, last}) {
    if (count_on_border(candidate) >= least_share * border_px) {
      return labels.setTo(0, candidate);
    }
  }
  return labels;
}

cv::Mat palette_labels(StoredImage image, const std::filesystem::path& file) {
  const std::vector<int> used = mask_labels(image.pixels);
  const int background = background_index(image, used, file);
  if (background == 0 && !has_many_greys(image, used) && !has_soft_edges(image, used)) {
    return without_void(image.pixels);
  }
  // The indices mean nothing. What counts is how far each colour is from the background's.
  if (const cv::Vec4b ground = image.palette(background); ground[3] == 255) {
    cv::absdiff(image.palette, cv::Scalar(ground[0], ground[1], ground[2], 0), image.palette);
  }
  return harden_edges(to_one_channel(image.colors()));
}

}  // namespace

cv::Mat labels_of(const StoredImage& image, const std::filesystem::path& file) {
  if (image.pixels.channels() == 2) {
    reject(file, "a mask must be grey, RGB or have a palette. Save it as a grey PNG.");
  }
  if (!image.palette.empty()) {
    return without_background(palette_labels(image, file));
  }
  const cv::Mat values = without_inversion(image, file);
  if (cv::Mat labels = wide_labels(values); !labels.empty()) {
    return labels;
  }
  return harden_edges(without_background(to_one_channel(to_8_bits(values))));
}

}  // namespace limber::recordings

namespace limber {

DrawnMask read_mask(const std::filesystem::path& file) {
  return DrawnMask(recordings::labels_of(recordings::read_image(file), file));
}

cv::Mat read_mask(const std::filesystem::path& file, const Frame& frame) {
  cv::Mat mask = frame.undistortion.of_mask(read_mask(file));
  if (mask.size() != frame.size()) {
    const cv::Size stored = frame.undistortion.stored_size;
    recordings::reject(
        file, fmt::format("the mask is {}, but the frames are {}. Draw it on a frame at its full size.",
                          recordings::size_text(mask.size()),
                          recordings::size_text(stored.empty() ? frame.size() : stored)));
  }
  return mask;
}

void write_mask(const std::filesystem::path& file, const cv::Mat& mask) {
  recordings::write_image(file, mask);
}

}  // namespace limber
