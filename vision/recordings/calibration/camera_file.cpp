#include "vision/recordings/calibration/camera_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "vision/recordings/calibration/camera_keys.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;
using Key = CameraKeys::Key;
using Section = CameraKeys::Section;

constexpr std::size_t max_file_mib = 1;
constexpr std::string_view example = "camera_matrix: {data: [fx, 0, cx, 0, fy, cy, 0, 0, 1]}";

bool is_opencv_matrix(const Key& key) {
  return key.value.Tag().ends_with("opencv-matrix");
}

bool names_intrinsics(const Key& key) {
  constexpr std::array names{"cameramatrix",    "k",          "camk",     "mtx",
                             "intrinsicmatrix", "intrinsics", "intrinsic"};
  return !key.is_used &&
         (key.name == "fx" || (!key.value.IsScalar() && std::ranges::count(names, key.name) > 0));
}

void choose_camera(CameraKeys& keys, std::string_view topic) {
  std::vector<Section> cameras;
  for (const Key& key : keys.all()) {
    if (names_intrinsics(key) && std::ranges::count(cameras, key.section) == 0) {
      cameras.push_back(key.section);
    }
  }
  const auto rank = [&](const Section& section) {
    const auto is_its_topic = [&](const Key& key) {
      return key.section == section && key.name == "rostopic" && !key.value.Scalar().empty() &&
             topic.starts_with(key.value.Scalar());
    };
    const bool is_color = contains_any(fmt::to_string(fmt::join(section, ".")), {"color", "colour", "rgb"});
    return std::tuple(std::ranges::any_of(keys.all(), is_its_topic), section.empty(), is_color);
  };
  if (cameras.empty()) {
    return;
  }
  const Section best = std::ranges::max(cameras, {}, rank);
  if (std::ranges::count(cameras, rank(best), rank) > 1) {
    reject(keys.file(),
           fmt::format("holds several cameras, such as {} and {}. Give --camera a copy that has only the one "
                       "that took these pictures.",
                       fmt::join(cameras[0], "."), fmt::join(cameras[1], ".")));
  }
  keys.keep_camera(best, cameras);
}

/// Programs name their matrices freely, so one may also be known by its size and its kind alone.
template <typename Suits>
std::vector<double> only_matrix(CameraKeys& keys, std::string_view name, Suits suits) {
  std::vector<double> found;
  for (Key& key : keys.all()) {
    if (key.is_used || !(is_opencv_matrix(key) || contains_any(key.name, {"dist", "coef"}))) {
      continue;
    }
    if (const std::vector<double> values = keys.matrix(key.value); suits(values)) {
      if (!found.empty()) {
        reject(keys.file(),
               fmt::format("has several matrices that could be the {0}. Name the right one {0}.", name));
      }
      key.is_used = true;
      found = values;
    }
  }
  return found;
}

/// Nine numbers row by row.
std::vector<double> intrinsics_in(CameraKeys& keys) {
  const std::array parts{keys.number({"fx"}), keys.number({"fy"}), keys.number({"cx", "ppx"}),
                         keys.number({"cy", "ppy"})};
  if (std::ranges::count(parts, std::optional<double>()) == 0) {
    return {*parts[0], 0, *parts[2], 0, *parts[1], *parts[3], 0, 0, 1};
  }
  const std::vector<double> k = keys.matrix(
      keys.find({"intrinsicmatrix", "cameramatrix", "k", "camk", "mtx", "intrinsics", "intrinsic"}));
  if (k.size() == 4) {  // Kalibr's.
    return {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1};
  }
  const auto is_no_rotation = [](const std::vector<double>& values) {
    return values.size() == 9 && values[0] > 1;
  };
  return k.empty() ? only_matrix(keys, "camera_matrix", is_no_rotation) : k;
}

Camera camera_of(const fs::path& file, std::vector<double> k) {
  constexpr double most_skew = 0.005;  // Of the focal length: half a pixel in a hundred.
  if (k.size() != 9) {
    reject(file,
           fmt::format(
               "needs a camera_matrix of 9 numbers, and has {}. Write it with decimal points as \"{}\", or "
               "as three rows of three numbers.",
               k.size(), example));
  }
  if (k[2] == 0 && k[5] == 0) {  // Open3D and MATLAB write it column by column.
    Eigen::Map<Eigen::Matrix3d>(k.data()).transposeInPlace();
  }
  const Camera camera{.fx = k[0], .fy = k[4], .cx = k[2], .cy = k[5]};
  if (!Calibration{camera}.is_usable() || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
    reject(file,
           fmt::format(
               "camera_matrix is not that of a calibrated camera. Write it row by row, in pixels, as \"{}\".",
               example));
  }
  if (!(std::abs(k[1]) <= most_skew * k[0])) {
    reject(file,
           fmt::format("camera_matrix has a skew of {}, which limber does not model. Calibrate without one.",
                       k[1]));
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

/// Empty for OpenCV's usual one.
std::string lens_model_in(CameraKeys& keys) {
  const std::string flag =
      lower_case(keys.find({"fisheyemodel", "fisheye", "isfisheye", "usefisheye"}).Scalar());
  std::string model = flag == "1" || flag == "true"
                          ? "fisheye"
                          : keys.find({"distortionmodel", "distortiontype", "distmodel"}).Scalar();
  for (const Key& key : keys.all()) {
    const std::string kind = lower_case(key.value.Scalar());
    if (key.name == "cameramodel" && (kind == "omni" || kind == "ds" || kind == "eucm" || kind == "mei")) {
      reject(keys.file(),
             fmt::format("is for the camera model \"{}\". Calibrate it as a pinhole or a fisheye.", kind));
    }
    // Under these names may also stand the name of the product.
    if ((key.name.ends_with("model") || key.name.ends_with("type")) &&
        contains_any(kind, {"fisheye", "kannala", "equidistant"})) {
      model = kind;
    }
  }
  return model;
}

/// In the order that Lens takes them.
std::vector<double> coefficients_in(CameraKeys& keys, const std::string& model) {
  std::vector<double> listed =
      keys.matrix(keys.find({"distortioncoefficients", "distcoeffs", "dist", "d", "coeffs"}));
  if (!listed.empty()) {
    return listed;
  }
  if (std::vector<double> radial = keys.matrix(keys.find({"radialdistortion", "radial"})); !radial.empty()) {
    std::vector<double> tangential = keys.matrix(keys.find({"tangentialdistortion", "tangential"}));
    radial.resize(3);
    tangential.resize(2);
    return {radial[0], radial[1], tangential[0], tangential[1], radial[2]};
  }
  if (std::ranges::any_of(keys.all(),
                          [](const Key& key) { return key.name == "k1" && key.value.IsScalar(); })) {
    const auto each = [&](std::string_view name) { return keys.number({name}).value_or(0); };
    const double k1 = each("k1");
    if (Lens::is_fisheye(model)) {
      return {k1, each("k2"), each("k3"), each("k4")};
    }
    const std::optional<double> p1 = keys.number({"p1"});
    listed = {k1,         each("k2"), p1.value_or(0), each("p2"), each("k3"), each("k4"),
              each("k5"), each("k6"), each("s1"),     each("s2"), each("s3"), each("s4")};
    if (model.empty() && !p1 && listed[5] != 0) {
      reject(keys.file(),
             "has k4 but no p1, so it may be of a fisheye. Add \"distortion_model: equidistant\" if it is, "
             "and otherwise \"distortion_model: rational_polynomial\".");
    }
    return listed;
  }
  return only_matrix(keys, "distortion_coefficients", [](const std::vector<double>& values) {
    return std::ranges::count(std::array<std::size_t, 5>{4, 5, 8, 12, 14}, values.size()) > 0;
  });
}

std::optional<double> depth_unit_in(CameraKeys& keys) {
  for (Key& key : keys.all()) {
    key.name = key.name == "scale" && !key.section.empty() && key.section.back() == "depth" ? "depthscale"
                                                                                            : key.name;
  }
  const std::optional<double> scale =
      keys.number({"depthscale", "depthmapfactor", "depthunits", "depthunit", "depthfactor", "factordepth",
                   "depthshift", "pngdepthscale"});
  return scale ? std::optional(counts_per_m_stated(keys.file(), *scale)) : std::nullopt;
}

/// The size and the part of the sensor that the images have.
void set_window(CameraKeys& keys, CameraFile& content) {
  const auto pixels = [](std::optional<double> value) {
    return static_cast<int>(std::clamp(value.value_or(0), 0.0, 1e6));
  };
  const auto in_roi = [&](std::string_view name) {
    for (Key& key : keys.all()) {
      if (key.name == name && !key.section.empty() && key.section.back() == "roi") {
        key.is_used = true;
        return pixels(parse_number(key.value.Scalar()));
      }
    }
    return 0;
  };
  const cv::Rect roi{in_roi("xoffset"), in_roi("yoffset"), in_roi("width"), in_roi("height")};
  const cv::Size binning{pixels(keys.number({"binningx"})), pixels(keys.number({"binningy"}))};
  std::vector<double> sides = keys.matrix(keys.find({"resolution", "imagesize"}));
  if (sides.size() != 2) {
    sides = {keys.number({"imagewidth", "width", "w"}).value_or(0),
             keys.number({"imageheight", "height", "h"}).value_or(0)};
  }
  for (Calibration* const each : {&content.calibration, &content.rectified.value()}) {
    each->size = {pixels(sides[0]), pixels(sides[1])};
    *each = each->windowed(roi, binning);
  }
}

void note_unread(CameraKeys& keys, CameraFile& content) {
  for (const Key& key : keys.all()) {
    const bool is_of_lens =
        contains_any(key.name, {"distort", "coef"}) || key.name == "k2" || key.name == "xi";
    const bool is_of_geometry =
        contains_any(key.name, {"depthscale", "depthunit", "skew", "extrinsic", "todepth", "tocolor"}) ||
        key.name == "scale" || key.name == "unit" || key.name == "units";
    const bool is_nothing = key.value.IsNull() || parse_number(key.value.Scalar()) == 0 ||
                            (key.value.IsSequence() && key.value.size() == 0);
    if (!key.is_used && (is_of_lens || is_of_geometry) && !is_nothing) {
      content.unread_keys.push_back(key.as_written);
    }
  }
}

CameraFile read_keys(const fs::path& file, const std::string& text, std::string_view topic) {
  CameraKeys keys(file, text);
  const std::optional<double> version = keys.number({"formatversion"});
  require_known_version(file, version.value_or(0), recording_format_version);
  const std::optional<double> depth_counts_per_m = depth_unit_in(keys);
  choose_camera(keys, topic);
  const std::string model = lens_model_in(keys);

  const Calibration pinhole{.camera = camera_of(file, intrinsics_in(keys)),
                            .origin = file.string(),
                            .may_be_off_centre = version.has_value()};
  CameraFile content{pinhole, pinhole, depth_counts_per_m,
                     parse_number(keys.find({"fps", "framerate"}).Scalar())};
  content.fps = content.fps > 0 ? content.fps : std::nullopt;
  if (const std::vector<double> p = keys.matrix(keys.find({"projectionmatrix", "p"}));
      p.size() == 12 && p[0] > 0) {
    content.rectified->camera = {p[0], p[5], p[2], p[6]};
  }
  try {
    content.calibration.lens = Lens(model, coefficients_in(keys, model));
  } catch (const Malformed& error) {
    reject(file, fmt::format("{}. Calibrate with one of those.", error.what()));
  }
  set_window(keys, content);
  note_unread(keys, content);
  return content;
}

}  // namespace

/// Open3D and ORB-SLAM give counts a metre, librealsense metres a count, and BOP millimetres a count. Their
/// ranges do not meet.
double counts_per_m_stated(const fs::path& file, double scale) {
  constexpr double coarsest_count_m = 0.01;
  constexpr double coarsest_count_mm = 10;
  if (!(scale > 0)) {
    reject(file, fmt::format("has a depth scale of {}. Give the counts a metre, such as 1000.", scale));
  }
  return scale > coarsest_count_mm ? scale
                                   : counts_per_m_of(scale <= coarsest_count_m ? scale : scale / 1000);
}

void CameraFile::calibrate(RawStream& stream) const {
  stream.rig.color = stream.is_rectified && rectified ? *rectified : calibration;
  stream.has_read_camera = true;
  if (!unread_keys.empty()) {
    (*stream.warnings)["camera keys"] = fmt::format(
        "{}: {} is not read. If it describes the lens or the unit of depth, write it as "
        "distortion_coefficients or depth_scale.",
        calibration.origin, fmt::join(unread_keys, ", "));
  }
}

CameraFile read_camera(const fs::path& file, std::string_view topic) {
  const std::string text = read_text(file, max_file_mib);
  const std::vector<std::vector<double>> rows = rows_of_numbers(text);
  // The rows of a matrix in YAML, JSON or XML may stand on lines of their own too.
  if (rows.empty() || contains_any(lower_case(text),
                                   {"data:", "\":", "k:", "matrix: [", "matrix:\n ", "fx:", "mtx:", "</"})) {
    return read_keys(file, text, topic);
  }
  return {{.camera = camera_of(file, text_matrix(rows)), .origin = file.string()}};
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

}  // namespace limber::recordings
