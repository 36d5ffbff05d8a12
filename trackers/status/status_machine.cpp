#include "trackers/status/status_machine.hpp"

#include "core/archive.hpp"
#include "core/numbers.hpp"

namespace limber::tracking {

Assessment assess_frame(const Evidence& evidence) {
  const double confidence = evidence.agreement * std::sqrt(evidence.visible_share);
  if (evidence.visible_share < parameters::assessment.least_visible_share) {
    return {Status::occluded, confidence};
  }
  if (evidence.agreement < parameters::assessment.least_agreement) {
    return {Status::lost, confidence};
  }
  // Colour alone says little of how far away it is.
  return evidence.lacks_depth ? Assessment{Status::occluded, confidence / 2}
                              : Assessment{Status::tracked, confidence};
}

double reliability_of(double relative_error) {
  return 1 / (1 + (1 / parameters::assessment.least_reliability - 1) *
                      square(relative_error / parameters::assessment.tolerated_sizes));
}

Assessment as_reported(Assessment assessment, const Evidence& evidence, double reliable) {
  assessment.confidence = std::min(assessment.confidence, reliable);
  if (assessment.status == Status::tracked && reliable < parameters::assessment.least_reliability) {
    assessment.status =
        evidence.visible_share < parameters::assessment.most_of_it ? Status::occluded : Status::lost;
  }
  return assessment;
}

Assessment as_correlated(Assessment assessment, double found_share) {
  return found_share < parameters::assessment.most_of_it
             ? assessment
             : Assessment{Status::tracked, std::max(assessment.confidence, found_share)};
}

Assessment StatusMachine::assess(const Evidence& evidence) const {
  Assessment assessment = assess_frame(evidence);
  if (assessment.status != Status::tracked) {
    return assessment;
  }

  // The benefit of the doubt is greatest for an object that was there all along, and least where marks can
  // tell.
  const double leniency = !is_on_probation() ? 1.5 : evidence.has_marks ? 0.65 : 1;
  if (evidence.flaws > leniency * parameters::appraisal.worst_flaws) {
    assessment.status = Status::lost;
    assessment.confidence *= robust_weight(evidence.flaws, 1);
  } else if (is_on_probation() && evidence.visible_share < parameters::assessment.most_of_it) {
    // What little shows of an object that has been away does not tell where the rest is.
    assessment.status = Status::occluded;
    assessment.is_partial_view = true;
  }
  return assessment;
}

void StatusMachine::advance(const Assessment& assessment) {
  const bool is_sound = assessment.status == Status::tracked || assessment.is_partial_view;
  probation_ = is_sound ? std::max(probation_ - 1, 0) : parameters::assessment.probation_frames;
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
