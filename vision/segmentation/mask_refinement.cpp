#include "vision/segmentation/mask_refinement.hpp"

#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/segmentation/colour_histogram.hpp"

namespace limber::vision {
namespace {

/// Positive inside the mask, in pixels from its outline.
cv::Mat1f signed_distance(const cv::Mat1b& mask) {
  cv::Mat1f inside;
  cv::Mat1f outside;
  cv::distanceTransform(mask, inside, cv::DIST_L2, cv::DIST_MASK_5);
  cv::distanceTransform(~mask, outside, cv::DIST_L2, cv::DIST_MASK_5);
  cv::Mat1f distance = inside - outside + 0.5;
  cv::subtract(distance, 1, distance, mask);
  return distance;
}

}  // namespace

cv::Mat1b refined_mask(const Observation& frame) {
  constexpr int widths_per_band = 160;  // The outline is sought within 4 pixels, in an image 640 wide.
  constexpr float unforeseen = 0.05F;   // The density of a colour that was not seen.
  constexpr float most_log_odds = 3;    // That one pixel's colour gives,
  constexpr float odds_per_band = 2;    // and that the mask gives at the band's border.
  constexpr double blur_px = 0.8;
  if (frame.color.empty()) {
    return frame.object;
  }
  const int band_px = std::max(std::max(frame.color.cols, frame.color.rows) / widths_per_band, 3);
  const cv::Rect box = grown(cv::boundingRect(frame.object), 3 * band_px) & frame.bounds();
  const cv::Mat3b color = frame.color(box);
  const cv::Mat1f distance = signed_distance(frame.object(box));
  cv::Mat1f deepest;  // A thin part has no pixel beyond the band, and its middle stands in.
  cv::dilate(distance, deepest, cv::Mat(), {-1, -1}, band_px);
  const cv::Mat1b core = (distance > band_px) | ((distance > 0) & (distance > deepest - 1));

  const ColourBins bins;
  ColourHistogram inner;
  ColourHistogram outer;
  for (int v = 0; v < color.rows; ++v) {
    for (int u = 0; u < color.cols; ++u) {
      if (core(v, u) != 0 || (distance(v, u) < -band_px && distance(v, u) > -3 * band_px)) {
        (core(v, u) != 0 ? inner : outer).count(bins.of(color(v, u)));
      }
    }
  }
  inner.learn();
  outer.learn();
  cv::Mat1f log_odds(color.size());
  for (int v = 0; v < color.rows; ++v) {
    for (int u = 0; u < color.cols; ++u) {
      const int bin = bins.of(color(v, u));

      log_odds(v, u) =
          std::clamp(std::log((inner.density()(bin) + unforeseen) / (outer.density()(bin) + unforeseen)),
                     -most_log_odds, most_log_odds) +
          odds_per_band * distance(v, u) / band_px;
    }
  }
  cv::GaussianBlur(log_odds, log_odds, {}, blur_px);
  const cv::Mat1b found = with_sharp_outline(core | ((log_odds > 0) & (distance > -band_px)), color);
  // Within a pixel, the blend of colours at an outline tells less than the user does.
  const cv::Mat1b is_far_off = (found != frame.object(box)) & (cv::abs(distance) > 1);
  cv::Mat1b refined = frame.object.clone();
  found.copyTo(refined(box), widened(is_far_off, 2));
  return refined;
}

}  // namespace limber::vision
