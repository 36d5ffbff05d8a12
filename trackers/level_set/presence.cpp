#include "trackers/level_set/presence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include "core/archive.hpp"

namespace limber::tracking {
namespace {

// Shares of an object's usual area.
constexpr float speck_share = 0.02F;
constexpr float glimpse_share = 0.15F;
constexpr float sliver_share = 0.3F;
constexpr float major_share = 0.6F;

}  // namespace

void Presence::marked(Detection detection) {
  usual_area_px_ = 0;
  radius_px_ = 0;
  is_emerging_ = false;
  status_ = {};
  detection.step_px = step_px_;
  seen(detection);
}

bool Presence::believes(const Detection& detection) const {
  const float share = detection.area_px / usual_area_px_;
  if (is_missing()) {
    constexpr float most_growth = 3;
    constexpr float least_likeness = 0.7F;
    return share > glimpse_share && share < most_growth && detection.likeness > least_likeness;
  }
  // Either may fail, in new light or in a blur. Both fail when the outline has landed on something else.
  constexpr float least_support = 0.7F;
  return share > speck_share && detection.likeness + detection.trust > least_support;
}

void Presence::found_again(const Detection& guess) {
  centre_ = guess.centre;
  whole_box_ = guess.box;
  drift_px_ = step_px_ = {};
  frames_missed_ = 0;
  is_emerging_ = false;
}

void Presence::seen(const Detection& detection) {
  // An object may recede or turn, so what is usual follows it down, but more slowly than things get covered.
  constexpr float area_kept = 0.98F;
  constexpr float radius_kept = 0.95F;
  const float receding = share_ > major_share ? std::min(detection.growth, 1.F) : 1;
  usual_area_px_ = std::max(detection.area_px, area_kept * receding * usual_area_px_);
  radius_px_ = std::max(std::sqrt(detection.area_px / std::numbers::pi_v<float>), radius_kept * radius_px_);
  share_ = detection.area_px / usual_area_px_;
  conclude({.visible_share = share_});
  if (share_ > sliver_share &&
      !is_missing()) {  // The flow of a sliver is mostly that of what covers the rest.
    step_px_ = detection.step_px;
  }
  is_emerging_ = is_emerging_ && area_kept * detection.area_px > area_px_;
  area_px_ = detection.area_px;
  frames_missed_ = 0;
  centre_ = detection.centre;
  whole_box_ = is_whole() ? detection.box : whole_box_;
  drift_px_ = is_whole() ? cv::Vec2f() : drift_px_ + step_px_;
}

void Presence::missed(cv::Size frame) {
  constexpr int patience_frames = 60;
  constexpr float coasting = 0.98F;
  const cv::Rect view({}, frame);
  const bool is_out_of_view = (expected_box() & view).empty();
  step_px_ *= is_out_of_view ? 0 : coasting;
  drift_px_ += step_px_;
  const cv::Rect box = expected_box();
  centre_ = cv::Point2f(box.tl() + box.br()) / 2;
  ++frames_missed_;
  is_emerging_ = true;
  area_px_ = 0;
  // Things get covered bit by bit. One that was mostly there a frame ago has been lost, unless it left.
  const bool has_left = 2 * (box & view).area() < box.area();
  const bool was_covered = share_ < major_share && frames_missed_ <= patience_frames;
  conclude({.visible_share = has_left || was_covered ? 0.0 : 1.0, .agreement = 0});
}

void Presence::conclude(const Evidence& evidence) {
  evidence_ = evidence;
  assessment_ = status_.assess(evidence);
  status_.advance(assessment_);
}

float Presence::search_factor() const {
  constexpr float per_frame = 0.2F;
  constexpr float widest = 6;
  return std::min(1 + per_frame * static_cast<float>(frames_missed_), widest);
}

void Presence::serialise(const Archive& archive) {
  archive.choice("status", assessment_.status, static_cast<int>(Status::lost) + 1);
  assessment_.confidence = archive.kept("confidence", static_cast<float>(assessment_.confidence));
  status_.serialise(archive);
  archive.serialise("usual_area_px", usual_area_px_);
  archive.serialise("share", share_);
  archive.serialise("area_px", area_px_);
  archive.serialise("radius_px", radius_px_);
  archive.serialise("frames_missed", frames_missed_);
  archive.serialise("is_emerging", is_emerging_);
  archive.serialise("whole_box", whole_box_);
  archive.serialise("drift_px", drift_px_);
  archive.serialise("centre", centre_);
  archive.serialise("step_px", step_px_);
}

}  // namespace limber::tracking
