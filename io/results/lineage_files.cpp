#include "io/results/lineage_files.hpp"

#include <fmt/core.h>

#include "io/results/file_names.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::io {
namespace {

/// One slice of a frame, with `values` for the results.
cv::Mat1w slice_of(const SceneFrame& frame, int slice, const std::vector<int>& values) {
  cv::Mat1w page(frame.input.size(), 0);
  for (std::size_t index = 0; const Result& result : frame.results) {
    if (const Mask& mask = result.slices.empty() ? result.mask : result.slices[slice]; !mask.box.empty()) {
      page(mask.box).setTo(values[index], mask.pixels);
    }
    ++index;
  }
  return page;
}

}  // namespace

LineageFiles::LineageFiles(std::filesystem::path folder, const Scene& scene,
                           std::optional<std::size_t> frame_count)
    : folder_(std::move(folder)),
      scene_(scene),
      digits_(std::max(static_cast<int>(std::to_string(frame_count.value_or(10'000) - 1).size()), 3)),
      labels_(folder_ / file_names::labels),
      tracks_(folder_ / file_names::tracks) {
  std::filesystem::create_directory(folder_ / file_names::challenge);
}

int LineageFiles::number_of(const Result& result, std::size_t place) {
  int& number = numbers_[result.label];
  if (number == 0 || stretches_[number - 1].last + 1 < place) {
    const auto mother = numbers_.find(result.parent);
    stretches_.push_back({place, place, number == 0 && mother != numbers_.end() ? mother->second : number});
    number = static_cast<int>(stretches_.size());
    if (number > UINT16_MAX) {
      recordings::reject(
          folder_.parent_path(),
          "cannot hold more than 65535 tracks. Track the recording in parts, with --start and --end.");
    }
  }
  stretches_[number - 1].last = place;
  return number;
}

void LineageFiles::add(const SceneFrame& frame) {
  planes_ = frame.input.planes;
  planes_.channels.clear();
  const bool is_volume = planes_.slices > 1;
  start_s_ = frame.place == 0 ? frame.input.time_s : start_s_;
  duration_s_ = frame.input.time_s - start_s_;
  if (frame.place == 0) {
    tracks_.write(is_volume ? "track_id,t,z,y,x\n" : "track_id,t,y,x\n");
  }
  std::vector<int> labels;
  std::vector<int> numbers;
  for (const Result& result : frame.results) {
    labels.push_back(result.label);
    numbers.push_back(number_of(result, frame.place));
    const Eigen::Vector3d& centre = result.points.front().position;
    tracks_.write(fmt::format("{},{},{}{:.2f},{:.2f}\n", result.label, frame.place,
                              is_volume ? fmt::format("{:.3f},", centre.z() / planes_.slice_spacing_px) : "",
                              centre.y(), centre.x()));
  }
  tracks_.flush();
  recordings::TiffWriter own(folder_ / file_names::challenge /
                             fmt::format("mask{:0{}}.tif", frame.place, digits_));
  for (int slice = 0; slice < planes_.slices; ++slice) {
    labels_.add(slice_of(frame, slice, labels));
    own.add(slice_of(frame, slice, numbers));
  }
}

/// As ImageJ writes that of a hyperstack.
std::string LineageFiles::description(std::size_t frames) const {
  const double unit = scene_.pixel_size_m ? 1e6 * *scene_.pixel_size_m : 1;
  return fmt::format(
      "ImageJ=1.11a\nimages={}\nslices={}\nframes={}\nhyperstack=true\nunit={}\nspacing={}\n{}",
      frames * planes_.slices, planes_.slices, frames, scene_.pixel_size_m ? "micron" : "pixel",
      unit * planes_.slice_spacing_px,
      scene_.time_source == recordings::time_sources::assumed || duration_s_ <= 0
          ? ""
          : fmt::format("finterval={:.12g}\n", duration_s_ / static_cast<double>(frames - 1)));
}

void LineageFiles::finish(const RunSummary& summary) {
  labels_.close(description(summary.frames), scene_.pixel_size_m ? 1e-6 / *scene_.pixel_size_m : 1);
  tracks_.close();
  std::string lines;
  for (int number = 1; const auto& [first, last, parent] : stretches_) {
    // An edit may give a bud a mother that goes on, which the challenge does not allow.
    lines += fmt::format("{} {} {} {}\n", number++, first, last,
                         parent > 0 && stretches_[parent - 1].last < first ? parent : 0);
  }
  recordings::write_bytes(folder_ / file_names::challenge / file_names::challenge_tracks, lines);
  lines = "object,parent,first_frame,last_frame,least_confidence\n";
  for (const auto& [label, cell] : summary.objects) {
    lines += fmt::format("{},{},{},{},{:.3f}\n", label, cell.parent, cell.first_frame, cell.last_frame,
                         cell.least_confidence);
  }
  recordings::write_bytes(folder_ / file_names::lineage, lines);
}

}  // namespace limber::io
