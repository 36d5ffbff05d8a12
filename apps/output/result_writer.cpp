#include "apps/output/result_writer.hpp"

#include <limber/vision/mask_io.hpp>
#include <utility>

#include "apps/output/file_names.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

/// Where two objects claim a pixel, the higher label has it.
cv::Mat labelled_mask(const std::vector<SceneObject>& objects, const SceneFrame& frame) {
  cv::Mat labels = cv::Mat::zeros(frame.results.front().mask.frame, CV_8U);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    labels.setTo(objects[i].label, frame.results[i].mask.whole());
  }
  return labels;
}

}  // namespace

ResultWriter::ResultWriter(const std::filesystem::path& folder, const TrackSettings& settings,
                           const std::vector<SceneObject>& objects, std::optional<std::size_t> frame_count)
    : folder_(folder),
      objects_(objects),
      tables_(folder),
      meshes_(folder),
      statistics_(settings, objects),
      report_(frame_count) {
  std::filesystem::create_directory(folder / file_names::masks);
  if (settings.video) {
    film_.emplace(folder / file_names::film, settings.recording.fps);
  }
}

void ResultWriter::add(const SceneFrame& frame) {
  write_mask(folder_ / file_names::masks / frame_file_name(frame.index, ".png"),
             labelled_mask(objects_, frame));
  tables_.add(objects_, frame);
  meshes_.add(objects_, frame);
  statistics_.add(frame);
  report_.add(objects_, frame);
  if (film_) {
    film_->add(objects_, frame);
  }
}

RunSummary ResultWriter::finish(Outcome outcome) {
  tables_.close();
  meshes_.close();
  film_.reset();
  RunSummary summary = statistics_.summary(std::move(outcome));
  const std::string json = to_json(summary);
  report_.write(folder_ / file_names::report, json);
  write_bytes(folder_ / file_names::summary, json);
  return summary;
}

}  // namespace limber::apps
