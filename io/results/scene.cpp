#include "io/results/scene.hpp"

#include <fmt/core.h>

#include "io/results/field_lines.hpp"

namespace limber::io {

std::vector<std::string> Scene::prepare_fields(const SceneFrame& first) {
  constexpr double notable_share = 0.25;
  for (MaterialLine& line : extensometers) {
    line = placed_line(line, first.input, first.results, "the extensometer", true);
  }
  for (MaterialLine& line : line_cuts) {
    line = placed_line(line, first.input, first.results, "the line cut", false);
  }
  double blank = 0;
  double all = 0;
  for (const Result& result : first.results) {
    for (std::size_t place = 0; result.field && place < result.field->samples.size(); ++place) {
      const FieldSample::State state = result.field->samples[place].state;
      blank += static_cast<double>(state == FieldSample::State::blank);
      all += static_cast<double>(state != FieldSample::State::outside);
    }
  }
  if (blank <= notable_share * all) {
    return {};
  }
  return {
      fmt::format("{:.0f}% of the patch has too little texture to be measured, and gets no strain. If that "
                  "is background, mark the specimen alone; if not, give it a speckle pattern or more light.",
                  100 * blank / all)};
}

std::vector<Result> SceneFrame::results_in_camera() const {
  const Eigen::Isometry3d to_camera =
      input.depth.empty() ? Eigen::Isometry3d::Identity() : input.pose.inverse();
  std::vector<Result> seen = results;
  for (Result& result : seen) {
    result.mesh.vertices = to_camera * result.mesh.vertices;
    for (TrackedPoint& point : result.points) {
      point.position = to_camera * point.position;
    }
  }
  return seen;
}

}  // namespace limber::io
