#include "trackers/level_set/keyframe.hpp"

#include <opencv2/core.hpp>

#include "trackers/level_set/cellwise.hpp"
#include "vision/image/archived_images.hpp"

namespace limber::tracking {

Keyframe::Keyframe(const Window& window, const vision::FlowFeatures& features, const cv::Mat1f& depth,
                   const cv::Vec2f& centre)
    : window_(window), pyramid_(vision::pyramid_of(features)), depth_(depth), centre_(centre) {}

cv::Mat1f Keyframe::recognise(const vision::FlowFeatures& features, float noise) const {
  constexpr float most_noises_unaligned = 4;
  constexpr float most_noises = 1.5F;
  const vision::Planes planes = vision::planes_of(features);
  if (mean_on_rim(vision::difference(planes, vision::planes_of(pyramid_.front())), depth_) >
      most_noises_unaligned * noise) {
    return {};
  }
  const vision::Flow flow = vision::optical_flow(vision::pyramid_of(features), pyramid_, {});
  const cv::Mat1f depth = vision::warp(depth_, flow);
  const float mismatch =
      mean_on_rim(vision::difference(planes, vision::warped_planes(pyramid_.front(), flow)), depth);
  return mismatch < most_noises * noise ? depth : cv::Mat1f();
}

void Keyframe::serialise(const Archive& archive) {
  window_.serialise(archive);
  window_.serialise_appearance(archive, pyramid_);
  window_.serialise_map(archive, "depth", depth_);
  archive.serialise("centre", centre_);
}

}  // namespace limber::tracking
