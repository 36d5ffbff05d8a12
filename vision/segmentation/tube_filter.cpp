#include "vision/segmentation/tube_filter.hpp"

#include "vision/image/imgproc.hpp"

namespace limber::vision {
namespace {

/// The object's pixels in `box` that have a depth of their own, and not one smeared towards the background.
cv::Mat1b sound_pixels(const Observation& frame, const cv::Rect& box, double radius_m) {
  constexpr float unknown_m = 1e6F;
  cv::Mat1f depth = frame.depth(box).clone();
  depth.setTo(unknown_m, depth == 0);
  cv::Mat1f nearest;
  cv::erode(depth, nearest, cv::Mat1b::ones(5, 5));
  const cv::Mat1f deepest = nearest + 2 * radius_m + 3 * frame.noise_per_m * nearest.mul(nearest);
  cv::Mat1b sound = (frame.object(box) >= Observation::likely) & (depth < deepest) & (depth < unknown_m);
  cv::morphologyEx(sound, sound, cv::MORPH_CLOSE, cv::Mat());
  return sound;
}

}  // namespace

void keep_tube(Observation& frame, double radius_m) {
  constexpr double blur_px = 0.4;
  constexpr double too_thick = 1.2;
  constexpr int widest_disc_px = 12;
  const cv::Rect box = grown(frame.region, 2) & frame.bounds();
  const cv::Mat1b sound = sound_pixels(frame, box, radius_m);
  cv::Mat1f to_outline;
  cv::distanceTransform(sound, to_outline, cv::DIST_L2, cv::DIST_MASK_5);
  cv::Mat1b object = frame.object(box);
  sound.copyTo(object);
  for (int v = 0; v < box.height; ++v) {
    for (int u = 0; u < box.width; ++u) {
      const float depth = frame.depth(box.y + v, box.x + u);
      if ((to_outline(v, u) - blur_px) * frame.pixel_size_m(depth) > too_thick * radius_m) {
        cv::circle(object, {u, v}, std::min(nearest_int(to_outline(v, u)), widest_disc_px) + 3, 0,
                   cv::FILLED);
      }
    }
  }
}

}  // namespace limber::vision
