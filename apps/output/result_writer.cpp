#include "apps/output/result_writer.hpp"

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

ResultWriter::ResultWriter(const std::filesystem::path& folder, const TrackSettings& settings,
                           const Scene& scene, std::optional<std::size_t> frame_count)
    : folder_(folder), scene_(scene), tables_(folder), report_(frame_count) {
  std::filesystem::create_directory(folder / file_names::masks);
  if (scene.is_video) {
    outlines_.emplace(folder);
  } else {
    meshes_.emplace(folder);
  }
  if (settings.video) {
    film_.emplace(folder / file_names::film, settings.input.fps.value());
  }
  if (settings.mcap) {
    bag_.emplace(folder / file_names::bag, settings.input.world);
  }
}

void ResultWriter::add(const SceneFrame& frame) {
  write_mask(folder_ / file_names::masks / frame_file_name(frame.input.index, ".png"),
             labelled_mask(frame.results));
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
}

void ResultWriter::finish(const RunSummary& summary) {
  tables_.close();
  if (outlines_) {
    outlines_->close();
  } else {
    meshes_->close();
  }
  film_.reset();
  if (bag_) {
    bag_->close();
  }
  if (summary.settings.calibrate && material_) {
    write_material(folder_ / file_names::material, *material_);
  }

  const std::string json = to_json(summary);
  report_.write(folder_ / file_names::report, json);
  write_bytes(folder_ / file_names::summary, json);
}

}  // namespace limber::apps
