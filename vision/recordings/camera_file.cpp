#include "vision/recordings/camera_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <string>
#include <vector>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

constexpr std::size_t max_file_mib = 1;
constexpr std::string_view example = "camera_matrix: {data: [fx, 0, cx, 0, fy, cy, 0, 0, 1]}";

YAML::Node load(const fs::path& file) {
  // YAML forbids the tabs that editors indent with.
  std::string text = replaced(read_text(file, max_file_mib), "\t", "  ");
  if (text.starts_with("%YAML:")) {  // OpenCV's own spelling of the directive.
    text.front() = '#';
  }
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    reject(file,
           fmt::format("line {} is not valid YAML ({}). Mend it; the least that limber needs is \"{}\".",
                       error.mark.line + 1, error.msg, example));
  }
}

/// The value under any of `names`, in any letter case, or a null node.
YAML::Node find(const YAML::Node& map, Names names) {
  if (map.IsMap()) {
    for (const auto& entry : map) {
      if (std::ranges::find(names, lower_case(trimmed(entry.first.Scalar()))) != names.end()) {
        return entry.second;
      }
    }
  }
  return {};
}

double number(const fs::path& file, const YAML::Node& node) {
  const std::optional<double> value = parse_number(node.Scalar());
  if (!value) {
    reject(file, fmt::format("line {} has \"{:.40}\" where a number belongs. Write one such as 615.5.",
                             node.Mark().line + 1, node.Scalar()));
  }
  return *value;
}

/// A matrix is a list of numbers or of rows, by itself or under `data`.
std::vector<double> matrix(const fs::path& file, const YAML::Node& node) {
  constexpr std::size_t most_entries = 16;
  const YAML::Node list = node.IsMap() ? find(node, {"data"}) : node;
  std::vector<double> values;
  for (std::size_t row = 0; list.IsSequence() && row < std::min(list.size(), most_entries); ++row) {
    if (!list[row].IsSequence()) {
      values.push_back(number(file, list[row]));
      continue;
    }
    for (const YAML::Node& entry : list[row]) {
      values.push_back(number(file, entry));
    }
  }
  return values;
}

int pixel_count(const fs::path& file, const YAML::Node& node) {
  return node.IsNull() ? 0 : static_cast<int>(std::clamp(number(file, node), 0.0, 1e6));
}

}  // namespace

Calibration read_camera(const fs::path& file) {
  const YAML::Node root = load(file);
  const std::vector<double> k = matrix(file, find(root, {"camera_matrix", "k"}));
  if (k.size() != 9) {
    reject(file,
           fmt::format("needs a camera_matrix of 9 numbers, and has {}. Write it with decimal points as "
                       "\"{}\".",
                       k.size(), example));
  }
  if (k[0] < 1 || k[4] < 1 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
    reject(file, fmt::format("camera_matrix is not that of a calibrated camera. Write it row by row, in "
                             "pixels, as \"{}\".",
                             example));
  }
  const std::vector<double> distortion = matrix(file, find(root, {"distortion_coefficients", "d"}));
  return {.camera = {.fx = k[0], .fy = k[4], .cx = k[2], .cy = k[5]},
          .size = {pixel_count(file, find(root, {"image_width", "width"})),
                   pixel_count(file, find(root, {"image_height", "height"}))},
          .has_distortion = std::ranges::any_of(distortion, [](double value) { return value != 0; })};
}

void write_camera(const fs::path& file, const Camera& camera, cv::Size size) {
  constexpr std::string_view layout = R"(image_width: {}
image_height: {}
camera_matrix:
  rows: 3
  cols: 3
  data: [{}, 0, {}, 0, {}, {}, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0, 0, 0, 0, 0]
)";
  write_bytes(file, fmt::format(layout, size.width, size.height, camera.fx, camera.cx, camera.fy, camera.cy));
}

}  // namespace limber
