#include "trackers/observation/colour_segmenter.hpp"

#include <opencv2/imgproc.hpp>
#include "vision/image/archived_images.hpp"

namespace limber::tracking {
namespace {

int rough_bin(const cv::Vec3b& colour) {
  return colour[0] / 32 * 64 + colour[1] / 32 * 8 + colour[2] / 32;
}

cv::Mat1b grown_by(const cv::Mat1b& mask, int margin_px) {
  cv::Mat1b result;
  cv::morphologyEx(mask, result, margin_px > 0 ? cv::MORPH_DILATE : cv::MORPH_ERODE,
                   cv::Mat1b::ones(2 * std::abs(margin_px) + 1, 2 * std::abs(margin_px) + 1));
  return result;
}

}  // namespace

void ColourSegmenter::segment(vision::Observation& frame, const ImageCurve& expected, double /*reach_px*/) {
  frame.object.create(frame.color.size());
  const std::uint8_t* likelihoods = likelihoods_[0];
  std::transform(frame.color[0], frame.color[0] + frame.color.total(), frame.object[0],
                 [&](const cv::Vec3b& colour) { return likelihoods[bins_.of(colour)]; });
  cv::GaussianBlur(frame.object, frame.object, {3, 3}, 0.6);
  frame.background = frame.object < vision::Observation::likely;
  mark_cover(frame, expected);
}

void ColourSegmenter::mark_cover(vision::Observation& frame, const ImageCurve& expected) const {
  constexpr int slack_px = 2;
  constexpr int reach_px = 8;
  constexpr double fewest_intruders = 10;
  constexpr double least_rarity = 3;
  const cv::Mat1b intruders = grown_by(expected.drawn(frame.color.size()), -slack_px) & frame.background;
  std::vector<cv::Point> places;
  cv::findNonZero(intruders, places);
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(rough_bins);
  for (const cv::Point& place : places) {
    counts[rough_bin(frame.color(place))] += 1;
  }
  const Eigen::Array<bool, Eigen::Dynamic, 1> covers =
      counts > (least_rarity * counts.sum() * usual_shares_).max(fewest_intruders);
  if (!covers.any()) {
    return;
  }
  cv::Mat1b cover = grown_by(intruders, reach_px) & frame.background;
  for (int at = 0, count = static_cast<int>(cover.total()); at < count; ++at) {
    cover[0][at] = cover[0][at] != 0 && covers[rough_bin(frame.color[0][at])] ? 255 : 0;
  }
  frame.background.setTo(0, grown_by(cover, 1));
}

void ColourSegmenter::learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) {
  constexpr int frames_between_updates = 4;
  constexpr double rate = 0.1;
  constexpr int ring_px = 14;
  constexpr int least_likelihood = 40;
  const bool is_first = frames_learned_ == 0;
  if (!is_first && !is_sound) {
    return;
  }
  const cv::Mat1b covered = is_first ? frame.object : found.drawn(frame.color.size());
  const cv::Mat1b ring = grown_by(covered, ring_px) & ~grown_by(covered, 1);
  const int stride = is_first ? 1 : 3;
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(rough_bins);
  for (int v = frames_learned_ % stride; v < covered.rows; v += stride) {
    for (int u = 0; u < covered.cols; u += stride) {
      if (covered(v, u) != 0 && frame.object(v, u) > least_likelihood) {
        object_colours_.count(bins_.of(frame.color(v, u)));
      } else if (ring(v, u) != 0 && (frame.background(v, u) != 0 || frame.is_object({u, v}))) {
        other_colours_.count(bins_.of(frame.color(v, u)));
        counts[rough_bin(frame.color(v, u))] += 1;
      }
    }
  }
  usual_shares_ += (is_first ? 1 : rate) * (counts / std::max(counts.sum(), 1.0) - usual_shares_);
  if (frames_learned_++ % frames_between_updates == 0) {
    constexpr double unforeseen = 1;
    object_colours_.learn();
    other_colours_.learn();
    const cv::Mat1f& own = object_colours_.density();
    cv::divide(own, own + other_colours_.density() + unforeseen, likelihoods_, 255, CV_8U);
  }
}

void ColourSegmenter::serialise(const Archive& archive, const vision::Observation& /*frame*/,
                                const ImageCurve& /*found*/) {
  object_colours_.serialise(archive / "object");
  other_colours_.serialise(archive / "other");
  archive.hint("likelihoods", likelihoods_);
  archive.hint("usual_shares", usual_shares_);
  archive.hint("frames_learned", frames_learned_);
  archive.require(frames_learned_ > 0, "frames_learned");
}

}  // namespace limber::tracking
