#include "io/results/result_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/physics/material_file.hpp>
#include <limber/vision/mask_io.hpp>
#include <utility>

#include "io/results/file_names.hpp"
#include "trackers/results/labels.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

/// In 8 bits while the labels fit.
cv::Mat labelled_mask(const SceneFrame& frame) {
  cv::Mat labels = tracking::label_image(frame.results, frame.input.size());
  if (frame.results.empty() || frame.results.back().label <= 255) {
    labels.convertTo(labels, CV_8U);
  }
  return labels;
}

bool has_meshes(const OutputPlan& plan) {
  return !plan.is_video || plan.has_fields;
}

/// Returns the folder for the files that grow. Smoothing has no result until it has all frames.
std::filesystem::path prepare(ResultFolder& folder, const OutputPlan& plan, const Scene& scene,
                              const SceneFrame& first) {
  Parts growing = Tables::names_for(scene, first);
  if (plan.is_video) {
    growing.push_back(file_names::outlines);
  }
  if (has_meshes(plan)) {
    growing.push_back(file_names::mesh_series);
  }
  folder.reserve(growing);
  std::filesystem::path place = plan.is_smoothed ? folder.draft() : folder.open();
  folder.announce({growing.begin(), growing.end()});
  return place;
}

}  // namespace

Parts ResultFiles::parts_for(const OutputPlan& plan) {
  using namespace file_names;
  Parts parts{points, frames, masks, report};
  for (const auto& [part, is_written] : {std::pair(outlines, plan.is_video),
                                         {meshes, has_meshes(plan)},
                                         {video, plan.has_overlay_video},
                                         {bag, plan.has_mcap},
                                         {material, plan.has_material},
                                         {labels, plan.has_lineage},
                                         {lineage, plan.has_lineage},
                                         {tracks, plan.has_lineage},
                                         {challenge, plan.has_lineage}}) {
    if (is_written) {
      parts.push_back(part);
    }
  }
  return parts;
}

ResultFiles::ResultFiles(ResultFolder& folder, const OutputPlan& plan, const Scene& scene,
                         const SceneFrame& first, std::optional<std::size_t> frame_count)
    : result_(folder),
      folder_(prepare(folder, plan, scene, first)),
      scene_(scene),
      has_material_(plan.has_material),
      tables_(folder_, plan.has_covariance),
      report_(frame_count) {
  const std::filesystem::path draft = folder.draft();
  std::filesystem::create_directory(folder_ / file_names::masks);
  if (scene.is_video) {
    outlines_.emplace(folder_);
  }
  if (has_meshes(plan)) {
    meshes_.emplace(folder_, draft);
  }
  if (plan.has_overlay_video) {
    video_.emplace(draft / file_names::video, scene.fps);
  }
  if (plan.has_lineage) {
    lineage_.emplace(draft, scene, frame_count);
  }
  if (plan.has_mcap) {
    bag_.emplace(draft / file_names::bag, scene.world_frame);
  }
}

void ResultFiles::add(const SceneFrame& frame) {
  std::vector<std::string> names{
      fmt::format("{}/{}", file_names::masks, recordings::frame_file_name(frame.input.index, ".png"))};
  for (std::size_t object = 0; meshes_ && object < frame.results.size(); ++object) {
    names.push_back(MeshSeries::file_of(frame.input.index, frame.results, object));
  }
  result_.announce(names);
  const std::filesystem::path mask = result_.draft() / ".unfinished.png";
  write_mask(mask, labelled_mask(frame));
  std::filesystem::rename(mask, folder_ / names.front());
  tables_.add(scene_, frame);
  if (outlines_) {
    outlines_->add(frame);
  }
  if (meshes_) {
    meshes_->add(frame.input.index, frame.input.time_s, frame.results);
  }
  if (has_material_) {
    material_ = frame.results.front().material;
  }
  if (lineage_) {
    lineage_->add(frame);
  }

  report_.add(scene_, frame);
  if (video_) {
    video_->add(scene_, frame);
  }
  if (bag_) {
    bag_->add(scene_, frame);
  }
  const std::vector<TextOutput*> files = growing_files();
  std::ranges::for_each(files, &TextOutput::flush);
  std::ranges::for_each(files, &TextOutput::commit);
}

std::vector<TextOutput*> ResultFiles::growing_files() {
  std::vector<TextOutput*> files = tables_.files();
  if (outlines_) {
    files.insert(files.begin(), &outlines_->file());
  }
  if (meshes_) {
    files.insert(files.begin(), &meshes_->index());
  }
  return files;
}

void ResultFiles::finish(const RunSummary& summary) {
  std::ranges::for_each(growing_files(), &TextOutput::close);
  if (video_) {
    video_->close();
  }
  if (bag_) {
    bag_->close();
  }
  if (lineage_) {
    lineage_->finish(summary);
  }
  if (material_) {
    write_material(result_.draft() / file_names::material, *material_);
  }

  const std::string json = to_json(summary);
  report_.write(result_.draft() / file_names::report, json);
  result_.publish(json);
}

}  // namespace limber::io
