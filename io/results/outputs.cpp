#include "io/results/outputs.hpp"

namespace limber::io {

Outputs::Outputs(const OutputPlan& plan, const std::vector<std::filesystem::path>& inputs) : plan_(plan) {
  if (!plan.folder.empty()) {
    folder_.emplace(plan.folder, ResultFiles::parts_for(plan), plan.overwrite, inputs);
  }
}

void Outputs::begin(const Scene& scene, const SceneFrame& first, std::optional<std::size_t> frame_count) {
  statistics_.emplace(scene);
  if (folder_) {
    writer_.emplace(*folder_, plan_, scene, first, frame_count);
  }
}

void Outputs::add(const SceneFrame& frame) {
  if (has_failed_) {  // Frames that were waiting their turn would leave a gap.
    return;
  }
  if (writer_) {
    has_failed_ = true;
    writer_->add(frame);
    has_failed_ = false;
  }
  statistics_->add(frame);
}

RunSummary Outputs::finish(Outcome outcome) {
  RunSummary summary = statistics_->summary(std::move(outcome));
  if (writer_) {
    writer_->finish(summary);
  }
  return summary;
}

void Outputs::abandon(Outcome outcome) {
  writer_.reset();
  if (folder_) {
    folder_->abandon(to_json(statistics_->summary(std::move(outcome))));
  }
}

}  // namespace limber::io
