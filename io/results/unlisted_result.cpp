#include <fmt/core.h>

#include <fstream>
#include <limber/trackers/segment.hpp>
#include <nlohmann/json.hpp>

#include "io/results/file_names.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/summary.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

namespace fs = std::filesystem;

/// Gathers the names of the files that a result has.
class ImpliedFiles {
 public:
  explicit ImpliedFiles(const fs::path& folder) : folder_(folder) {}

  [[nodiscard]] const FileNames& names() const { return names_; }

  void add(std::string_view name) { names_.emplace(name); }

  /// For a file that only some runs of a command write, and that its summary does not mention.
  void add_if_headed(std::string_view name, std::string_view head) {
    std::string start(head.size(), ' ');
    std::ifstream(folder_ / name).read(start.data(), static_cast<std::streamsize>(start.size()));
    if (start == head) {
      add(name);
    }
  }

  void add_mask(std::size_t frame) {
    add(fmt::format("{}/{}", file_names::masks, recordings::frame_file_name(frame, ".png")));
  }

  /// The tables that both tracking and simulating write, and the meshes that the series lists.
  void add_series() {
    add_if_headed(file_names::points, "frame,id,");
    add_if_headed(file_names::frames, "frame,time,");
    add_if_headed(file_names::mesh_series,
                  "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n");
    std::ifstream series(
        names_.contains(std::string(file_names::mesh_series)) ? folder_ / file_names::mesh_series : "");
    for (std::string word; std::getline(series, word, '"');) {
      if (word.starts_with("meshes/") && file_names::is_frame(fs::path(word).filename())) {
        add(word);
      }
    }
  }

  [[nodiscard]] std::set<std::size_t> listed_frames() const {
    std::ifstream rows(folder_ / file_names::frames);
    std::set<std::size_t> frames;
    std::string rest;
    for (std::size_t frame = 0; std::getline(rows, rest) && rows >> frame;) {
      frames.insert(frame);
    }
    return frames;
  }

 private:
  fs::path folder_;
  FileNames names_;
};

void add_tracking(const nlohmann::json& summary, ImpliedFiles& files) {
  files.add_series();
  files.add_if_headed(file_names::parameters, "frame,object,name,value\n");
  files.add_if_headed(file_names::strain, "frame,id,object,du,dv,e_uu,e_vv,e_uv,visible\n");
  files.add_if_headed(file_names::outlines, R"({"type":"FeatureCollection","format_version":1,)");
  const std::set<std::size_t> frames = files.listed_frames();
  std::ranges::for_each(frames, [&](std::size_t frame) { files.add_mask(frame); });
  if (!summary.contains("settings")) {  // It was killed, perhaps amid a frame.
    const std::size_t next = frames.empty() ? 0 : *frames.rbegin() + 1;
    files.add_mask(next);
    files.add(fmt::format("{}/{}", file_names::meshes, recordings::frame_file_name(next, ".vtu")));
    return;
  }
  files.add(file_names::report);
  for (const auto& [flag, name] : {std::pair("video", file_names::video),
                                   {"mcap", file_names::bag},
                                   {"calibrate", file_names::material}}) {
    if (summary["settings"].contains(flag) && summary["settings"][flag] == true) {
      files.add(name);
    }
  }
}

void add_simulation(bool is_plan, ImpliedFiles& files) {
  files.add_series();
  files.add(file_names::report);
  files.add(file_names::reactions);
  if (!is_plan) {
    files.add_if_headed(file_names::forces, "frame,id,fx,fy,fz\n");
    return;
  }
  files.add(file_names::path);
  if (const std::set<std::size_t> frames = files.listed_frames(); !frames.empty()) {
    files.add_mask(*frames.begin());
  }
}

void add_segmentation(std::size_t slices, ImpliedFiles& files) {
  constexpr std::size_t most_slices = max_segment_pixels / 16;
  for (std::size_t slice = 0; slice < std::min(slices, most_slices); ++slice) {
    files.add_mask(slice);
  }
  files.add(slices == 1 ? std::string(file_names::outlines)
                        : fmt::format("{}/{}", file_names::meshes, recordings::frame_file_name(0, ".vtu")));
}

}  // namespace

FileNames files_of_unlisted_result(const fs::path& folder) {
  if (!is_limber_summary(folder / file_names::summary)) {
    return {};
  }
  const auto summary = nlohmann::json::parse(std::ifstream(folder / file_names::summary));
  if (!summary.contains("version") || summary["version"] != "0.1.0") {
    return {};
  }
  ImpliedFiles files(folder);
  files.add(file_names::summary);
  if (summary.contains("slices") && summary["slices"].is_number_unsigned()) {
    add_segmentation(summary["slices"], files);
  } else if (summary.contains("simulated_s") || summary.contains("reached")) {
    add_simulation(summary.contains("reached"), files);
  } else if (summary.contains("demo")) {
    files.add(file_names::report);
    if (summary["demo"] != "pinch") {
      files.add(file_names::video);
    }
  } else {
    add_tracking(summary, files);
  }
  return files.names();
}

}  // namespace limber::io
