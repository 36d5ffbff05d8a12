#include "trackers/relocalisation/distractors.hpp"

#include "shapes/mesh/rods.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::tracking {
namespace {

constexpr int stride_px = 14;  // How far they may move in a frame.

/// The numbered pieces of a mask, and how much of each lies on another mask.
struct Overlaps {
  Overlaps(const cv::Mat1b& mask, const cv::Mat1b& other) {
    const int count = cv::connectedComponents(mask, pieces);
    areas.resize(count);
    shared.resize(count);
    for (std::size_t at = 0; at < pieces.total(); ++at) {
      ++areas[pieces[0][at]];
      shared[pieces[0][at]] += static_cast<int>(other[0][at] != 0);
    }
  }

  /// The pieces for which `test(area, shared)` holds.
  template <typename Test>
  [[nodiscard]] cv::Mat1b where(Test test) const {
    cv::Mat1b chosen(pieces.size());
    std::transform(pieces[0], pieces[0] + pieces.total(), chosen[0],
                   [&](int piece) { return piece > 0 && test(areas[piece], shared[piece]) ? 255 : 0; });
    return chosen;
  }

  cv::Mat1i pieces;
  std::vector<int> areas;
  std::vector<int> shared;
};

/// The pixels at which a part that the model lacks would join it. A rope goes on only at its tips.
cv::Mat1b where_it_may_go_on(const View& view, const cv::Mat1b& own) {
  if (view.mesh().radius_m == 0) {
    return vision::widened(own, 2);
  }
  const int reach_px =
      4 + nearest_int(2 * view.mesh().radius_m / view.frame().pixel_size_m(view.distance_m()));
  cv::Mat1b tips(own.size(), 0);
  for (const auto& [inner, tip] : shapes::tips_of(view.mesh())) {
    cv::circle(tips, vision::nearest_pixel(view.pixels().col(tip)), reach_px, 255, cv::FILLED);
  }
  return tips;
}

}  // namespace

cv::Mat1b Distractors::marks_in(const vision::Observation& frame) const {
  if (marks_.empty()) {
    return cv::Mat1b::zeros(frame.size());
  }
  const Camera& camera = frame.camera;
  if (marks_.size() == frame.size() && camera.cx == camera_.cx && camera.cy == camera_.cy) {
    return marks_;
  }
  const double zoom = camera.fx / camera_.fx;
  cv::Mat1b marks;
  cv::warpAffine(marks_, marks,
                 cv::Matx23d(zoom, 0, camera.cx - zoom * camera_.cx, 0, zoom, camera.cy - zoom * camera_.cy),
                 frame.size(), cv::INTER_NEAREST);
  return marks;
}

/// A piece that is no larger than what the fit lacks may be a part that it has misplaced.
void Distractors::learn(const View& view, double area_px, bool may_grow) {
  constexpr double margin_share = 0.1;
  constexpr double crumb_share = 0.01;
  const vision::Observation& survey = view.frame();
  const cv::Mat1b likely = survey.object >= vision::Observation::likely;
  const cv::Mat1b own = vision::widened(view.rendering().element >= 0, 2);
  const double lacking_px = std::max(area_px - cv::countNonZero(likely & own), 0.0);
  const cv::Mat1b others = likely & ~own;
  const double others_px = cv::countNonZero(others);
  const bool is_first = std::exchange(is_first_, false);
  if (marks_.empty() && others_px < lacking_px + margin_share * area_px) {
    attached_share_ = 0;
    return;
  }
  const cv::Mat1b known = vision::widened(marks_in(survey), stride_px);
  cv::Mat1b marks = Overlaps(others, known).where([&](int area, int shared) {
    return area > crumb_share * area_px && (area > lacking_px + margin_share * area_px || 2 * shared > area);
  });
  const cv::Mat1b adjoining =
      Overlaps(marks, where_it_may_go_on(view, own)).where([](int /*area*/, int shared) {
        return shared > 0;
      });
  const int adjoining_px = cv::countNonZero(adjoining);
  const bool is_new = !is_first && 2 * cv::countNonZero(adjoining & known) < adjoining_px;
  attached_share_ = is_new || attached_share_ > 0 ? adjoining_px / area_px : 0;
  if (may_grow) {
    marks &= ~adjoining;
  }
  marks_ = cv::countNonZero(marks) > margin_share * area_px ? marks : cv::Mat1b();
  camera_ = survey.camera;
}

bool Distractors::are_near(const View& view) const {
  const cv::Rect around = vision::grown(view.rendering().box, 4 * stride_px) & view.frame().bounds();
  return !marks_.empty() && !around.empty() && cv::countNonZero(marks_in(view.frame())(around)) > 0;
}

vision::Observation Distractors::screened(const View& expected) const {
  vision::Observation frame = expected.frame();
  const cv::Rect box = vision::grown(frame.region, stride_px) & frame.bounds();
  if (marks_.empty() || frame.region.empty() || !frame.given_mask.empty()) {
    return frame;
  }
  const cv::Mat1b marks = marks_in(frame)(box);
  if (cv::countNonZero(marks) == 0) {
    return frame;
  }
  cv::Mat1f to_others;
  cv::Mat1f to_object;
  cv::distanceTransform(~marks, to_others, cv::DIST_L2, cv::DIST_MASK_3);
  cv::distanceTransform(expected.rendering().element(box) < 0, to_object, cv::DIST_L2, cv::DIST_MASK_3);
  frame.object = frame.object.clone();
  frame.object(box).setTo(0, (to_others + 1 < to_object) & (to_others < 3 * stride_px));
  return frame;
}

/// A piece that has grown much may have been joined by the object, and loses only what was there before.
void Distractors::leave_out(vision::Observation& survey, const View& expected) {
  constexpr double most_growth = 1.3;
  if (marks_.empty() || !survey.given_mask.empty()) {
    return;
  }
  const cv::Mat1b before = marks_in(survey);
  const cv::Mat1b own = expected.against(survey).rendering().element >= 0;
  const cv::Mat1b same =
      Overlaps(survey.object, vision::widened(before, stride_px) & ~own).where([](int area, int shared) {
        return area < most_growth * shared;
      });
  marks_ = cv::Mat1b((before & ~vision::widened(same, stride_px)) | same);
  camera_ = survey.camera;
  survey.object &= ~vision::widened(marks_, 2);
}

void Distractors::serialise(const Archive& archive) {
  std::optional<cv::Mat1b> marks = marks_.empty() ? std::nullopt : std::optional(marks_);
  archive.serialise("marks", marks);
  archive.hint("is_first", is_first_);
  archive.hint("attached_share", attached_share_);
  if (marks) {
    marks_ = *marks;
    vision::serialise_camera(archive / "camera", camera_);
    archive.require(camera_.fx > 0, "camera");
  }
}

}  // namespace limber::tracking
