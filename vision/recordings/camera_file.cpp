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

YAML::Node load(const fs::path& file, std::string_view content) {
  // YAML forbids the tabs that editors indent with.
  std::string text = replaced(content, "\t", "  ");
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

[[noreturn]] void reject_matrix(const fs::path& file, std::size_t count) {
  reject(file, fmt::format("needs a camera_matrix of 9 numbers, and has {}. Write it with decimal points as "
                           "\"{}\", or as three rows of three numbers.",
                           count, example));
}

/// OpenCV leaves the names to the program, so a matrix may also be known by its size alone.
std::vector<double> named_or_only(const fs::path& file, const YAML::Node& root, Names names,
                                  std::initializer_list<std::size_t> sizes) {
  if (const YAML::Node named = find(root, names); !named.IsNull() || !root.IsMap()) {
    return matrix(file, named);
  }
  std::vector<std::vector<double>> found;
  for (const auto& entry : root) {
    const std::vector<double> values =
        entry.second.Tag().ends_with("opencv-matrix") ? matrix(file, entry.second) : std::vector<double>();
    const bool is_rotation = values.size() == 9 && values[0] <= 1;
    if (std::ranges::count(sizes, values.size()) > 0 && !is_rotation) {
      found.push_back(values);
    }
  }
  if (found.size() > 1) {
    reject(file, fmt::format("has several matrices that could be the {0}. Name the right one {0}.",
                             *names.begin()));
  }
  return found.empty() ? std::vector<double>() : found.front();
}

/// Nine numbers row by row, from a matrix or from `fx`, `fy`, `cx` and `cy`.
std::vector<double> intrinsics_in(const fs::path& file, const YAML::Node& root) {
  if (std::vector<double> k = matrix(file, find(root, {"intrinsic_matrix"})); k.size() == 9) {
    if (k[2] == 0 && k[5] == 0) {  // Open3D writes it column by column.
      Eigen::Map<Eigen::Matrix3d>(k.data()).transposeInPlace();
    }
    return k;
  }
  const std::array parts{find(root, {"fx"}), find(root, {"cx", "ppx"}), find(root, {"fy"}),
                         find(root, {"cy", "ppy"})};
  if (std::ranges::none_of(parts, &YAML::Node::IsNull)) {
    return {number(file, parts[0]),
            0,
            number(file, parts[1]),
            0,
            number(file, parts[2]),
            number(file, parts[3]),
            0,
            0,
            1};
  }
  return named_or_only(file, root, {"camera_matrix", "cameramatrix", "k", "cam_k"}, {9});
}

Camera camera_of(const fs::path& file, const std::vector<double>& k) {
  if (k.size() != 9) {
    reject_matrix(file, k.size());
  }
  const Camera camera{.fx = k[0], .fy = k[4], .cx = k[2], .cy = k[5]};
  if (!Calibration{camera}.is_usable() || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
    reject(file, fmt::format("camera_matrix is not that of a calibrated camera. Write it row by row, in "
                             "pixels, as \"{}\".",
                             example));
  }
  return camera;
}

/// A 3x3 matrix, or one that is padded to 3x4 or 4x4.
std::vector<double> text_matrix(const std::vector<std::vector<double>>& rows) {
  const bool is_padded = (rows.size() == 3 || rows.size() == 4) &&
                         std::ranges::all_of(rows, [](const auto& row) { return row.size() == 4; });
  std::vector<double> k;
  for (std::size_t row = 0; row < (is_padded ? 3 : rows.size()); ++row) {
    k.insert(k.end(), rows[row].begin(), rows[row].end() - (is_padded ? 1 : 0));
  }
  return k;
}

CameraFile read_keys(const fs::path& file, const std::string& text) {
  const YAML::Node root = load(file, text);
  const auto optional_number = [&](Names names) {
    const YAML::Node node = find(root, names);
    return node.IsNull() ? std::nullopt : std::optional(number(file, node));
  };
  require_known_version(file, optional_number({"format_version"}).value_or(0), recording_format_version);
  CameraFile content{{.camera = camera_of(file, intrinsics_in(file, root)),
                      .size = {pixel_count(file, find(root, {"image_width", "width"})),
                               pixel_count(file, find(root, {"image_height", "height"}))},
                      .origin = file.string()},
                     optional_number({"depth_scale"})};
  if (content.depth_counts_per_m && *content.depth_counts_per_m <= 1) {
    content.depth_counts_per_m.reset();  // Others use the name for metres or millimetres per count.
  }
  try {
    content.calibration.lens = Lens(find(root, {"distortion_model"}).Scalar(),
                                    named_or_only(file, root,
                                                  {"distortion_coefficients", "dist_coeffs", "distcoeffs",
                                                   "dist_coeff", "dist", "d", "coeffs"},
                                                  {4, 5, 8, 12, 14}));
  } catch (const Malformed& error) {
    reject(file, fmt::format("{}. Calibrate with one of those.", error.what()));
  }
  return content;
}

}  // namespace

CameraFile read_camera(const fs::path& file) {
  const std::string text = read_text(file, max_file_mib);
  const std::vector<std::vector<double>> rows = rows_of_numbers(text);
  const std::string lower = lower_case(text);
  const auto has_key = [&](std::string_view key) { return lower.find(key) != std::string::npos; };
  // The rows of a matrix in YAML or JSON may stand on lines of their own too.
  const std::array keys{"data:", "\":", "k:", "matrix: [", "matrix:\n ", "fx:"};
  if (rows.empty() || std::ranges::any_of(keys, has_key)) {
    return read_keys(file, text);
  }
  return {{.camera = camera_of(file, text_matrix(rows)), .origin = file.string()}, {}};
}

void write_camera(const fs::path& file, const Camera& camera, cv::Size size, double depth_counts_per_m) {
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
depth_scale: {}
format_version: {}
)";
  write_bytes(file, fmt::format(layout, size.width, size.height, camera.fx, camera.cx, camera.fy, camera.cy,
                                depth_counts_per_m, recording_format_version));
}

}  // namespace limber
