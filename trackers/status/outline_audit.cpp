#include "trackers/status/outline_audit.hpp"

#include <numbers>

#include "core/numbers.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::tracking {
namespace {

using Palette = OutlineAudit::Palette;

/// The Bhattacharyya coefficient.
double likeness(const Palette& one, const Palette& other) {
  return (one * other).sqrt().sum();
}

/// Shares a pixel between the eight nearest bins, or a plain object would change wholly at a bin's border.
void count(const uchar* pixel, int channels, Palette& palette) {
  constexpr int side = 9;
  constexpr float hue_step = 12;
  const float blue = pixel[0];
  const float red = pixel[channels < 3 ? 0 : 2];
  const float luma = 0.114F * blue + 0.587F * static_cast<float>(pixel[channels < 3 ? 0 : 1]) + 0.299F * red;
  const Eigen::Array3f place =
      (Eigen::Array3f((luma - 127.5F) * (side - 1) / 255, 0.713F * (red - luma) / hue_step,
                      0.564F * (blue - luma) / hue_step) +
       (side - 1) / 2.F)
          .max(0)
          .min(side - 1.001F);
  const Eigen::Array3i low = place.cast<int>();
  const Eigen::Array3f beyond = place - low.cast<float>();
  for (int corner = 0; corner < 8; ++corner) {
    const Eigen::Array3i step(corner / 4, corner / 2 % 2, corner % 2);
    const Eigen::Array3i bin = low + step;
    palette[(bin[0] * side + bin[1]) * side + bin[2]] += (step == 1).select(beyond, 1 - beyond).prod();
  }
}

/// The palettes of the object, and of a ring round it that is half as wide as its radius.
std::pair<Palette, Palette> palettes_of(const cv::Mat& image, const Mask& mask) {
  constexpr double samples_per_radius = 20;
  const double radius_px = std::sqrt(cv::countNonZero(mask.pixels) / std::numbers::pi);
  const int stride = 1 + static_cast<int>(radius_px / samples_per_radius);
  const double ring = std::max(radius_px / 2, 8.0) / stride;
  const cv::Rect box = vision::grown(mask.box, nearest_int(ring * stride)) & cv::Rect({}, mask.frame);
  const auto pixel_at = [&](int u, int v) { return box.tl() + stride * cv::Point(u, v); };
  cv::Mat1b outside((box.height - 1) / stride + 1, (box.width - 1) / stride + 1);
  for (int v = 0; v < outside.rows; ++v) {
    for (int u = 0; u < outside.cols; ++u) {
      outside(v, u) = static_cast<uchar>(!mask.box.contains(pixel_at(u, v)) ||
                                         mask.pixels(pixel_at(u, v) - mask.box.tl()) == 0);
    }
  }
  cv::Mat1f distance;
  cv::distanceTransform(outside, distance, cv::DIST_L2, cv::DIST_MASK_3);
  Palette inner = Palette::Zero();
  Palette outer = Palette::Zero();
  for (int v = 0; v < outside.rows; ++v) {
    for (int u = 0; u < outside.cols; ++u) {
      if (const float away = distance(v, u); away == 0 || (away > 1 && away < ring)) {
        const cv::Point pixel = pixel_at(u, v);
        count(image.ptr(pixel.y, pixel.x), image.channels(), away == 0 ? inner : outer);
      }
    }
  }
  return {inner / std::max(inner.sum(), 1.F), outer / std::max(outer.sum(), 1.F)};
}

/// The Jaccard index of two masks, laid centroid on centroid.
double shape_overlap(const cv::Mat1b& one, const cv::Mat1b& other) {
  const cv::Moments first = cv::moments(one, true);
  const cv::Moments second = cv::moments(other, true);
  const cv::Point shift(cv::Point2d(first.m10, first.m01) / first.m00 -
                        cv::Point2d(second.m10, second.m01) / second.m00);
  const cv::Rect shared = cv::Rect({}, one.size()) & cv::Rect(shift, other.size());
  const double both = shared.empty() ? 0 : cv::countNonZero(one(shared) & other(shared - shift));
  return both / (first.m00 + second.m00 - both);
}

bool shows(const Mask& mask) {
  return !mask.box.empty() && cv::countNonZero(mask.pixels) > 0;
}

}  // namespace

void OutlineAudit::marked(const cv::Mat& image, const Mask& mask) {
  if (shows(mask)) {
    const auto [inner, outer] = palettes_of(image, mask);
    first_ = last_ = inner;
    first_gap_ = 1 - likeness(outer, inner);
    last_mask_ = mask.pixels.clone();
    distinctness_ = continuity_ = 1;
  }
}

void OutlineAudit::examine(const cv::Mat& image, const Mask& mask) {
  constexpr double least_gap =
      0.05;  // Keeps the share sound for an object whose colours are those of its ground.
  constexpr double healing = 0.03;  // In each frame in which the object is as distinct as at first.
  if (!shows(mask)) {
    last_mask_.release();
    return;
  }
  if (first_.isZero()) {
    return marked(image, mask);
  }
  const auto [inner, outer] = palettes_of(image, mask);
  distinctness_ = std::clamp(
      (likeness(inner, first_) - likeness(outer, first_) + least_gap) / (first_gap_ + least_gap), 0.0, 1.0);
  // Nothing links an object that comes back with the frames before, so only its colours speak for it.
  continuity_ = last_mask_.empty()
                    ? distinctness_
                    : std::min({continuity_ + healing * distinctness_, shape_overlap(mask.pixels, last_mask_),
                                square(likeness(inner, last_))});
  last_ = inner;
  last_mask_ = mask.pixels.clone();
}

/// The weights are a regression on J: see docs/trust.md.
double OutlineAudit::expected_overlap() const {
  return 1 - 0.3 * (1 - distinctness_) - 0.5 * (1 - continuity_);
}

void OutlineAudit::serialise(const Archive& archive) {
  if (archive.is_read()) {
    first_.setZero();  // If the state has none, the next mask stands in.
  }
  archive.hint("first", first_);
  archive.hint("first_gap", first_gap_);
  archive.hint("last", last_);
  archive.hint("distinctness", distinctness_);
  archive.hint("continuity", continuity_);
  std::optional<cv::Mat1b> last = last_mask_.empty() ? std::nullopt : std::optional(last_mask_);
  archive.serialise("last_mask", last);
  archive.require(!last || (!last->empty() && cv::countNonZero(*last) > 0), "last_mask");
  last_mask_ = last.value_or(cv::Mat1b());
}

}  // namespace limber::tracking
