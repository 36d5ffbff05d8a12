#include "trackers/observation/region_segmenter.hpp"

#include "trackers/level_set/cellwise.hpp"
#include "trackers/level_set/evidence.hpp"
#include "trackers/level_set/evolution.hpp"
#include "vision/flow/optical_flow.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

constexpr float band_px = 20;  // Further outside the outline, nothing is looked at.
constexpr int frames_until_stale = 2;

cv::Vec2f to_vec(const Eigen::Vector2d& point) {
  return cv::Vec2d(point.x(), point.y());
}

/// Positive inside the mask, in pixels. The border of the image is no outline.
cv::Mat1f depth_within(const cv::Mat1b& mask) {
  cv::Mat1f inside;
  cv::Mat1f outside;
  cv::distanceTransform(mask, inside, cv::DIST_L2, cv::DIST_MASK_3);
  cv::distanceTransform(~mask, outside, cv::DIST_L2, cv::DIST_MASK_3);
  return cellwise([](float in, float out) { return in > 0 ? in - 0.5F : 0.5F - out; }, inside, outside);
}

std::vector<vision::PixelFeatures> traits_around(const vision::FlowFeatures& features,
                                                 const Eigen::Matrix2Xd& line) {
  const Eigen::Vector2d centre = line.rowwise().mean();
  const double radius_px = std::max((line.colwise() - centre).colwise().norm().mean(), 1.0);
  return traits_of(features, to_vec(centre), static_cast<float>(radius_px));
}

/// Where each point of the last outline is now. One that the background would drag off moves with the whole.
Eigen::Matrix2Xd carried_by(const vision::Flow& flow, const Movement& movement, const ImageCurve& outline) {
  constexpr double inset_px = 2;  // At the outline the flow is a blend of the object's and the background's.
  Eigen::Matrix2Xd line = outline.line;
  for (Eigen::Index index = 0; index < line.cols(); ++index) {
    const cv::Vec2f inside = to_vec(line.col(index) - inset_px * outline.normal_at(index));
    const cv::Vec2f whole = movement.object.at(inside - movement.object.at(inside));
    const cv::Vec2f own = vision::sample(flow, inside - vision::sample(flow, inside - whole));
    // An edge shows its motion only across itself. Along itself it takes up the background's.
    const cv::Vec2f across = to_vec(outline.normal_at(index));
    const cv::Vec2f step =
        whole + (1 - vision::sample(movement.left_behind, inside - own)) * across.dot(own - whole) * across;
    line.col(index) -= Eigen::Vector2d(step[0], step[1]);
  }
  return line;
}

/// Of an outline that is only a guess.
History unanchored(const ImageCurve& outline, cv::Size size) {
  History history = History::marked(depth_within(outline.drawn(size)));
  history.anchor = 0;
  return history;
}

}  // namespace

RegionSegmenter::Past RegionSegmenter::last_as_in(const vision::Observation& frame,
                                                  const ImageCurve& expected) const {
  const double zoom = frame.camera.fx / last_camera_.fx;
  Eigen::Vector2d shift(frame.camera.cx - zoom * last_camera_.cx, frame.camera.cy - zoom * last_camera_.cy);
  if (const Eigen::Vector2d way =
          expected.line.rowwise().mean() - zoom * last_.outline.line.rowwise().mean() - shift;
      way.norm() > 2 * band_px) {  // The object has been found elsewhere, and its last image goes with it.
    shift += way;
  }
  const auto moved = [&](const cv::Mat& map, int border = cv::BORDER_REPLICATE) {
    cv::Mat result;
    cv::warpAffine(map, result, cv::Matx23d(zoom, 0, shift.x(), 0, zoom, shift.y()), frame.color.size(),
                   cv::INTER_LINEAR, border);
    return result;
  };
  const auto& [depth, belief, anchor, oddness, extent] = last_.history;
  return {moved(last_.features),
          ImageCurve{(zoom * last_.outline.line).colwise() + shift},
          {cv::Mat(zoom * moved(depth)), moved(belief), moved(anchor, cv::BORDER_CONSTANT),
           moved(oddness, cv::BORDER_CONSTANT), moved(extent)}};
}

void RegionSegmenter::segment(vision::Observation& frame, const ImageCurve& expected, double /*reach_px*/) {
  features_ = vision::features_of(frame.color);
  // Flow from an old image would hold the outline in a pose that the object has left. Its appearance must do.
  const bool is_stale = unsound_frames_ >= frames_until_stale;
  const Past before =
      is_stale ? Past{features_, expected, unanchored(expected, frame.size())} : last_as_in(frame, expected);

  const vision::FlowPyramid old_pyramid = vision::pyramid_of(before.features);
  const vision::FlowPyramid pyramid = vision::pyramid_of(features_);
  const cv::Vec2f guess = to_vec(before.outline.line.rowwise().mean() - expected.line.rowwise().mean());
  const FramePair pair{before.features,
                       vision::planes_of(features_),
                       vision::optical_flow(old_pyramid, pyramid, std::array{-guess, cv::Vec2f()}, 1),
                       vision::optical_flow(pyramid, old_pyramid, std::array{guess, cv::Vec2f()}),
                       guess,
                       {}};
  Movement movement = movement_of(pair, before.history, band_px);
  movement.calm = is_stale ? 0 : movement.calm;  // That nothing has moved proves nothing.
  frame.carried = carried_by(pair.backward, movement, before.outline);
  traits_ = traits_around(features_, frame.carried);
  const cv::Mat1f likeness = appearance_.log_odds(traits_, movement.band);
  history_ = movement.carried;
  level_ = evolve(evidence_of(movement, likeness, band_px), pair.now, movement.band);
  cv::Mat1f odds_against;
  cv::exp(-level_, odds_against);
  cv::Mat(255 / (1 + odds_against)).convertTo(frame.object, CV_8U);
  frame.background = frame.object < vision::Observation::likely;
}

void RegionSegmenter::learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) {
  const bool is_marked = !frame.given_mask.empty() && cv::countNonZero(frame.given_mask) > 0;
  unsound_frames_ = is_marked || is_sound ? 0 : std::min(unsound_frames_, frames_until_stale) + 1;
  if (!is_marked && !is_sound && found.line.cols() == last_.outline.line.cols()) {
    return;
  }
  last_camera_ = frame.camera;
  if (is_marked) {
    const cv::Mat1f depth = depth_within(frame.given_mask);
    last_ = {vision::features_of(frame.color), found, History::marked(depth)};
    appearance_.anchor(traits_around(last_.features, found.line), depth > 0,
                       (depth < 0) & (depth > -band_px));
    return;
  }
  const cv::Mat1f depth = depth_within(found.drawn(frame.size()));
  last_ = {features_, found, history_};
  last_.history.conclude(level_);
  if (is_sound) {
    // Where the outline and the segmentation disagree, neither is a teacher.
    appearance_.refresh(
        traits_, (depth > 1) & (level_ > 1),
        (depth < -1) & (depth > -band_px) & (level_ < -1) & (history_.oddness < History::odd));
  }
}

void RegionSegmenter::serialise(const Archive& archive, const vision::Observation& frame,
                                const ImageCurve& found) {
  appearance_.serialise(archive);
  archive.serialise("looks", last_.features);
  archive.require(!last_.features.empty(), "looks");
  if (archive.is_read()) {
    last_camera_ = frame.camera;
    last_.outline = found;
  }
  // They differ from the latest fit while the object is lost.
  Eigen::Vector4d lens(last_camera_.fx, last_camera_.fy, last_camera_.cx, last_camera_.cy);
  archive.hint("last_camera", lens);
  archive.hint("last_line", last_.outline.line);
  if (archive.is_read()) {
    last_.history = unanchored(last_.outline, last_.features.size());
  }
  auto& [depth, belief, anchor, oddness, extent] = last_.history;
  archive.hint("depth", depth);
  archive.hint("belief", belief);
  archive.hint("anchor", anchor);
  archive.hint("oddness", oddness);
  archive.hint("extent", extent);
  archive.hint("unsound_frames", unsound_frames_);
  archive.require(lens[0] > 0, "last_camera");
  last_camera_ = {lens[0], lens[1], lens[2], lens[3]};
}

}  // namespace limber::tracking
