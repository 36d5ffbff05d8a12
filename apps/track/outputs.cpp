#include "apps/track/outputs.hpp"

namespace limber::apps {

Outputs::Outputs(const TrackSettings& settings, const std::vector<std::filesystem::path>& inputs) {
  if (!settings.out.empty()) {
    folder_.emplace(settings.out, settings.overwrite, inputs);
  }
}

void Outputs::begin(const TrackSettings& settings, const Scene& scene,
                    std::optional<std::size_t> frame_count) {
  statistics_.emplace(settings, scene);
  if (folder_) {
    writer_.emplace(folder_->draft(), settings, scene, frame_count);
  }
}

void Outputs::add(const SceneFrame& frame) {
  if (writer_) {
    writer_->add(frame);
  }
  statistics_->add(frame);
}

RunSummary Outputs::finish(Outcome outcome) {
  RunSummary summary = statistics_->summary(std::move(outcome));
  if (writer_) {
    writer_->finish(summary);
    folder_->publish();
  }
  return summary;
}

}  // namespace limber::apps
