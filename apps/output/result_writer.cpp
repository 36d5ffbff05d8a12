#include "apps/output/result_writer.hpp"

#include <algorithm>
#include <limber/physics/material_file.hpp>
#include <limber/vision/mask_io.hpp>
#include <utility>

#include "apps/output/file_names.hpp"
#include "trackers/labels.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

/// In 8 bits while the labels fit.
cv::Mat labelled_mask(const std::vector<Result>& results) {
  cv::Mat labels = label_image(results, results.front().mask.frame);
  if (results.back().label <= 255) {
    labels.convertTo(labels, CV_8U);
  }
  return labels;
}

}  // namespace

ResultWriter::ResultWriter(const std::filesystem::path& folder, const std::filesystem::path& draft,
                           const TrackSettings& settings, const Scene& scene,
                           std::optional<std::size_t> frame_count)
    : folder_(folder), draft_(draft), scene_(scene), tables_(folder), report_(frame_count) {
  std::filesystem::create_directory(folder / file_names::masks);
  if (scene.is_video) {
    outlines_.emplace(folder);
  } else {
    meshes_.emplace(folder, draft);
  }
  if (settings.video) {
    film_.emplace(draft / file_names::film, settings.input.fps.value());
  }
  if (settings.mcap) {
    bag_.emplace(draft / file_names::bag, settings.input.world);
  }
}

void ResultWriter::add(const SceneFrame& frame) {
  const std::filesystem::path mask = draft_ / "unfinished.png";
  write_mask(mask, labelled_mask(frame.results));
  std::filesystem::rename(mask, folder_ / file_names::masks / frame_file_name(frame.input.index, ".png"));
  tables_.add(scene_, frame);
  if (outlines_) {
    outlines_->add(frame);
  } else {
    meshes_->add(frame.input.index, frame.input.time_s, frame.results);
  }
  material_ = frame.results.front().material;

  report_.add(scene_, frame);
  if (film_) {
    film_->add(scene_, frame);
  }
  if (bag_) {
    bag_->add(scene_, frame);
  }
  const std::vector<TextOutput*> files = growing_files();
  std::ranges::for_each(files, &TextOutput::flush);
  std::ranges::for_each(files, &TextOutput::commit);
}

std::vector<TextOutput*> ResultWriter::growing_files() {
  std::vector<TextOutput*> files = tables_.files();
  files.insert(files.begin(), outlines_ ? &outlines_->file() : &meshes_->index());
  return files;
}

void ResultWriter::finish(const RunSummary& summary) {
  std::ranges::for_each(growing_files(), &TextOutput::close);
  film_.reset();
  if (bag_) {
    bag_->close();
  }
  if (summary.settings.calibrate && material_) {
    write_material(draft_ / file_names::material, *material_);
  }

  const std::string json = to_json(summary);
  report_.write(draft_ / file_names::report, json);
  write_bytes(draft_ / file_names::summary, json);
}

}  // namespace limber::apps
