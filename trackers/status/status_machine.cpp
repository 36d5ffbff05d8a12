#include "trackers/status/status_machine.hpp"

#include "core/archive.hpp"
#include "core/numbers.hpp"

namespace limber::tracking {

Assessment assess_frame(const Evidence& evidence) {
  constexpr double least_visible_share = 0.1;
  constexpr double least_agreement = 0.6;
  const double confidence = evidence.agreement * std::sqrt(evidence.visible_share);
  if (evidence.visible_share < least_visible_share) {
    return {Status::occluded, confidence};
  }
  if (evidence.agreement < least_agreement) {
    return {Status::lost, confidence};
  }
  // Colour alone says little of how far away it is.
  return evidence.lacks_depth ? Assessment{Status::occluded, confidence / 2}
                              : Assessment{Status::tracked, confidence};
}

Assessment StatusMachine::assess(const Evidence& evidence) const {
  Assessment assessment = assess_frame(evidence);
  if (assessment.status != Status::tracked) {
    return assessment;
  }
  assessment.confidence *= robust_weight(std::max(evidence.flaws, 0.0), 1);
  // The benefit of the doubt is greatest for an object that was there all along, and least where marks can
  // tell.
  const double leniency = !is_on_probation() ? 1.5 : evidence.has_marks ? 0.65 : 1;
  // What little shows of an object that has been away, or is moving fast, does not tell where the rest is.
  const double least_visible_share = is_on_probation() ? 0.7 : evidence.is_fast ? 0.35 : 0;
  if (evidence.flaws > leniency * worst_flaws) {
    assessment.status = Status::lost;
  } else if (evidence.visible_share < least_visible_share) {
    assessment.status = Status::occluded;
    assessment.is_partial_view = true;
  }
  return assessment;
}

void StatusMachine::advance(const Assessment& assessment) {
  probation_ = assessment.status == Status::tracked || assessment.is_partial_view
                   ? std::max(probation_ - 1, static_cast<int>(assessment.is_partial_view && probation_ == 0))
                   : probation_frames;
}

void StatusMachine::serialise(const Archive& archive) {
  archive.hint("probation", probation_);
}

}  // namespace limber::tracking

namespace limber {

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 3> names{"tracked", "occluded", "lost"};
  return names.at(static_cast<std::size_t>(status));
}

}  // namespace limber
