#include "trackers/observation/region_segmenter.hpp"

#include "trackers/level_set/cellwise.hpp"
#include "vision/flow/affine_motion.hpp"
#include "vision/flow/optical_flow.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

constexpr float band_px = 12;  // Further outside the outline, nothing is looked at.
constexpr int frames_until_stale = 2;
constexpr int frames_to_take_a_pose = 10;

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

/// Steps that lead back from the new frame to the last one.
struct Motions {
  vision::Flow flow;
  vision::AffineMotion object;
  vision::AffineMotion background;

  /// From 0 to 1: the pixel stays with the background although the object does not.
  [[nodiscard]] float left_behind(const cv::Vec2f& pixel, const cv::Vec2f& step) const {
    constexpr float least_difference_px = 0.4F;
    const cv::Vec2f usual = background.at(pixel);
    const cv::Vec2f own = object.at(pixel) - usual;
    const float difference = own.dot(own);
    return std::max(difference - 4 * (step - usual).dot(step - usual), 0.F) /
           (difference + square(least_difference_px));
  }
};

Motions motions_between(const vision::FlowFeatures& before, const vision::FlowFeatures& now,
                        const cv::Mat1f& last_depth, const cv::Vec2f& guess) {
  constexpr std::size_t most_fine_pixels = 6000;
  const int finest_level = now.total() > most_fine_pixels ? 1 : 0;
  const vision::Flow flow = vision::optical_flow(vision::pyramid_of(now), vision::pyramid_of(before),
                                                 std::array{guess, cv::Vec2f()}, finest_level);
  const cv::Mat1f depth = vision::warp(last_depth, flow);
  double deepest = 0;
  cv::minMaxIdx(depth, nullptr, &deepest);
  return {flow,
          vision::dominant_motion(flow, depth > std::max(1.0, 0.3 * deepest))
              .value_or(vision::AffineMotion::shift(guess)),
          vision::dominant_motion(flow, depth < -4).value_or(vision::AffineMotion())};
}

/// Where each point of the last outline is now. One that the background would drag off moves with the whole.
Eigen::Matrix2Xd carried_by(const Motions& motions, const ImageCurve& outline) {
  constexpr double inset_px = 2;  // At the outline the flow is a blend of the object's and the background's.
  Eigen::Matrix2Xd line = outline.line;
  for (Eigen::Index index = 0; index < line.cols(); ++index) {
    const cv::Vec2f inside = to_vec(line.col(index) - inset_px * outline.normal_at(index));
    const cv::Vec2f whole = motions.object.at(inside - motions.object.at(inside));
    const cv::Vec2f own = vision::sample(motions.flow, inside - vision::sample(motions.flow, inside - whole));
    // An edge shows its motion only across itself. Along itself it takes up the background's.
    const cv::Vec2f across = to_vec(outline.normal_at(index));
    const cv::Vec2f step =
        whole + (1 - motions.left_behind(inside - own, own)) * across.dot(own - whole) * across;
    line.col(index) -= Eigen::Vector2d(step[0], step[1]);
  }
  return line;
}

/// The log of how much worse the background's motion explains each pixel than its own flow does.
cv::Mat1f unexplained(const vision::FlowFeatures& before, const vision::FlowFeatures& now,
                      const Motions& motions) {
  constexpr float noise = 6;
  const vision::Planes planes = vision::planes_of(now);
  const auto misfit = [&](const vision::Flow& flow) {
    cv::Mat1f error = vision::difference(planes, vision::warped_planes(before, flow));
    cv::blur(error, error, {3, 3});
    return error;
  };
  cv::Mat1f ratio = cellwise([=](float usual, float own) { return (usual + noise) / (own + noise); },
                             misfit(motions.background.flow(now.size())), misfit(motions.flow));
  cv::log(ratio, ratio);
  return ratio;
}

}  // namespace

std::pair<vision::FlowFeatures, ImageCurve> RegionSegmenter::last_as_in(const vision::Observation& frame,
                                                                        const ImageCurve& expected) const {
  const double zoom = frame.camera.fx / last_camera_.fx;
  Eigen::Vector2d shift(frame.camera.cx - zoom * last_camera_.cx, frame.camera.cy - zoom * last_camera_.cy);
  if (const Eigen::Vector2d way = expected.line.rowwise().mean() - zoom * last_.line.rowwise().mean() - shift;
      way.norm() > 2 * band_px) {  // The object has been found elsewhere, and its last image goes with it.
    shift += way;
  }
  vision::FlowFeatures features;
  cv::warpAffine(last_features_, features, cv::Matx23d(zoom, 0, shift.x(), 0, zoom, shift.y()),
                 frame.color.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return {features, ImageCurve{(zoom * last_.line).colwise() + shift}};
}

void RegionSegmenter::segment(vision::Observation& frame, const ImageCurve& expected, double /*reach_px*/) {
  const cv::Size size = frame.color.size();
  features_ = vision::features_of(frame.color);
  // Flow from an old image would hold the outline in a pose that the object has left. Its looks must do.
  const bool is_stale = unsound_frames_ >= frames_until_stale;
  const auto [before, outline] = is_stale ? std::pair(features_, expected) : last_as_in(frame, expected);

  const Motions motions =
      motions_between(before, features_, depth_within(outline.drawn(size)),
                      to_vec(outline.line.rowwise().mean() - expected.line.rowwise().mean()));
  frame.carried = carried_by(motions, outline);
  const cv::Mat1f depth = depth_within(ImageCurve{frame.carried}.drawn(size));
  traits_ = traits_around(features_, frame.carried);
  const cv::Mat1f likeness = appearance_.log_odds(traits_, depth > -band_px);
  const cv::Mat1f oddness = unexplained(before, features_, motions);
  // When the object hardly moves against its background, little is covered or revealed and the flow errs
  // little.
  const cv::Vec2f centre = to_vec(frame.carried.rowwise().mean());
  const auto calm = static_cast<float>(
      robust_weight(cv::norm(motions.object.at(centre) - motions.background.at(centre)), 0.3));

  // Log odds against the object. Each weight says how far one kind of evidence is believed.
  constexpr float looks_weight = 0.8F;
  constexpr float left_behind_weight = 2;
  constexpr float px_per_odds = 7;  // Outside the carried outline.
  const float outline_weight = loose_frames_ > 0 ? 0.3F : 1 + 3 * calm;
  cv::Mat1f against(size, 6.F);
  for (int v = 0; v < size.height; ++v) {
    for (int u = 0; u < size.width; ++u) {
      if (depth(v, u) > -band_px) {
        const float place =
            outline_weight * saturated(depth(v, u) / 2) + std::min(depth(v, u), 0.F) / px_per_odds;
        const float left_behind = motions.left_behind(cv::Vec2i(u, v), motions.flow(v, u));
        against(v, u) =
            left_behind_weight * left_behind - looks_weight * likeness(v, u) - place - oddness(v, u);
      }
    }
  }
  cv::GaussianBlur(against, against, {3, 3}, 0);
  cv::exp(against, against);
  cv::Mat(255 / (1 + against)).convertTo(frame.object, CV_8U);
  frame.background = frame.object < vision::Observation::likely;
}

void RegionSegmenter::learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) {
  constexpr int sure = 180;
  const bool is_marked = !frame.given_mask.empty() && cv::countNonZero(frame.given_mask) > 0;
  unsound_frames_ = is_marked || is_sound ? 0 : std::min(unsound_frames_, frames_until_stale) + 1;
  loose_frames_ = unsound_frames_ >= frames_until_stale ? frames_to_take_a_pose
                  : is_marked                           ? 0
                                                        : std::max(loose_frames_, 1) - 1;
  if (!is_marked && !is_sound && found.line.cols() == last_.line.cols()) {
    return;
  }
  last_camera_ = frame.camera;
  last_ = found;
  last_features_ = is_marked ? vision::features_of(frame.color) : features_;
  if (is_marked) {
    const cv::Mat1f depth = depth_within(frame.given_mask);
    appearance_.anchor(traits_around(last_features_, found.line), depth > 0,
                       (depth < 0) & (depth > -band_px));
  } else if (is_sound) {
    // Where the outline and the segmentation disagree, neither is a teacher.
    const cv::Mat1f depth = depth_within(found.drawn(frame.color.size()));
    appearance_.refresh(traits_, (depth > 1) & (frame.object > sure),
                        (depth < -1) & (depth > -band_px) & (frame.object < 255 - sure));
  }
}

void RegionSegmenter::serialise(const Archive& archive, const vision::Observation& frame,
                                const ImageCurve& found) {
  appearance_.serialise(archive);
  archive.serialise("looks", last_features_);
  archive.require(!last_features_.empty(), "looks");
  if (archive.is_read()) {
    last_camera_ = frame.camera;
    last_ = found;
  }
  // They differ from the latest fit while the object is lost.
  Eigen::Vector4d lens(last_camera_.fx, last_camera_.fy, last_camera_.cx, last_camera_.cy);
  archive.hint("last_camera", lens);
  archive.hint("last_line", last_.line);
  archive.hint("unsound_frames", unsound_frames_);
  archive.hint("loose_frames", loose_frames_);
  archive.require(lens[0] > 0, "last_camera");
  last_camera_ = {lens[0], lens[1], lens[2], lens[3]};
}

}  // namespace limber::tracking
