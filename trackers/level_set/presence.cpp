#include "trackers/level_set/presence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace limber {

void Presence::marked(const Sighting& sighting) {
  usual_area_px_ = 0;
  radius_px_ = 0;
  Sighting moving = sighting;
  moving.step_px = step_px_;
  seen(moving);
}

bool Presence::believes(const Sighting& sighting) const {
  const float share = sighting.area_px / usual_area_px_;
  if (frames_missed_ > 0) {
    return share > 0.1F && share < 3 && sighting.likeness > 0.9F;
  }
  return share > 0.02F && (sighting.likeness > 0.25F || sighting.trust > 0.4F);
}

void Presence::seen(const Sighting& sighting) {
  // An object may really shrink, so what is usual follows it down, but more slowly than things get covered.
  usual_area_px_ = std::max(sighting.area_px, 0.98F * usual_area_px_);
  radius_px_ = std::max<float>(std::sqrt(sighting.area_px / std::numbers::pi_v<float>), 0.95F * radius_px_);
  share_ = sighting.area_px / usual_area_px_;
  status_ = share_ < 0.15F ? Status::occluded : Status::tracked;
  confidence_ = share_ * (sighting.likeness + sighting.trust) / 2;
  if (share_ > 0.3F && frames_missed_ == 0) {  // The flow of a sliver is mostly that of what covers the rest.
    step_px_ = sighting.step_px;
  }
  frames_missed_ = 0;
  centre_ = sighting.centre;
  is_whole_ = share_ > 0.95F;
  whole_box_ = is_whole_ ? sighting.box : whole_box_;
  drift_px_ = is_whole_ ? cv::Vec2f() : drift_px_ + step_px_;
}

void Presence::missed(cv::Size frame) {
  constexpr int patience = 60;  // Frames.
  constexpr float coasting = 0.98F;
  const cv::Rect view({}, frame);
  const bool is_out_of_view = (expected_box() & view).empty();
  step_px_ *= is_out_of_view ? 0 : coasting;
  drift_px_ += step_px_;
  const cv::Rect box = expected_box();
  centre_ = cv::Point2f(box.tl() + box.br()) / 2;
  ++frames_missed_;
  // Things get covered bit by bit. One that was mostly there a frame ago has been lost, unless it left.
  const bool has_left = 2 * (box & view).area() < box.area();
  status_ = has_left || (share_ < 0.6F && frames_missed_ <= patience) ? Status::occluded : Status::lost;
  confidence_ = 0;
  is_whole_ = false;
}

}  // namespace limber
