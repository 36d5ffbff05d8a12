#include "benchmarks/sequence.hpp"

#include <fmt/core.h>

#include <fstream>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

namespace limber::benchmarks {
namespace {

/// The rows are `frame,id` and then `x,y,z` or `u,v`, in order.
std::map<std::size_t, Points> true_points(const std::filesystem::path& file) {
  std::ifstream rows(file);
  std::string row;
  std::getline(rows, row);
  const int axes = row.starts_with("frame,id,x,y,z") ? 3 : 2;
  std::map<std::size_t, Points> points;
  while (std::getline(rows, row)) {
    std::ranges::replace(row, ',', ' ');
    std::istringstream cells(row);
    std::size_t frame = 0;
    int id = 0;
    cells >> frame >> id;
    Points& places = points[frame];
    places.conservativeResizeLike(Points::Zero(3, places.cols() + 1));
    for (int axis = 0; axis < axes; ++axis) {
      cells >> places(axis, places.cols() - 1);
    }
  }
  return points;
}

}  // namespace

Sequence read_sequence(const std::filesystem::path& folder) {
  const auto facts = nlohmann::json::parse(std::ifstream(folder / "truth/scene.json"));
  Sequence sequence{.name = folder.filename(),
                    .options = {.object = facts.at("object")},
                    .fps = facts.value("fps", 30.0),
                    .labelled_frames = {}};
  if (facts.contains("down")) {
    sequence.down = Eigen::Vector3d(facts["down"].get<std::array<double, 3>>().data());
  }
  std::map<std::size_t, Points> points = true_points(folder / "truth/points.csv");
  const auto recording = open_recording(folder);
  while (std::optional<Frame> frame = recording->next()) {
    const std::size_t index = sequence.labelled_frames.size();
    const auto mask = folder / (index == 0 ? "mask.png" : fmt::format("truth/masks/{:06}.png", index));
    frame->time_s = static_cast<double>(index) / sequence.fps;
    sequence.labelled_frames.push_back(
        {*frame, exists(mask) ? cv::Mat1b(read_mask(mask) != 0) : cv::Mat1b(), points[index]});
  }
  return sequence;
}

Sequence without_depth(Sequence sequence) {
  sequence.options.object = sequence.options.object == "rope" ? "curve" : "patch";
  for (auto& [frame, mask, points] : sequence.labelled_frames) {
    frame.depth.release();
    for (auto point : points.colwise()) {
      point = (Eigen::Vector3d() << frame.camera.project(point), 0).finished();
    }
  }
  return sequence;
}

}  // namespace limber::benchmarks
