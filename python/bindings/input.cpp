#include "python/bindings/input.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

#include "shapes/mesh/geometry.hpp"

namespace limber::python {
namespace {

bool is_nested(py::handle value) {
  return PySequence_Check(value.ptr()) != 0 && !py::isinstance<py::str>(value);
}

/// Arrays, tensors and data frames as nested lists; anything else as it is.
py::object as_lists(py::handle value) {
  auto plain = py::reinterpret_borrow<py::object>(value);
  if (PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr()) || PyList_Check(value.ptr())) {
    return plain;
  }
  if (!py::hasattr(plain, "tolist") && py::hasattr(plain, "__array__")) {
    plain = plain.attr("__array__")();
  }
  return py::hasattr(plain, "tolist") ? plain.attr("tolist")() : plain;
}

struct Gathered {
  std::vector<py::ssize_t> shape;
  std::vector<double> values;

  /// False if the rows differ in length, or hold something else than numbers.
  bool gather(py::handle from, std::size_t level = 0) {
    constexpr std::size_t most_levels = 4;
    const py::object value = as_lists(from);
    if (!is_nested(value)) {
      values.push_back(PyFloat_AsDouble(value.ptr()));
      const bool is_number = PyErr_Occurred() == nullptr;
      PyErr_Clear();
      return is_number && level == shape.size();
    }
    const auto length = static_cast<py::ssize_t>(py::len(value));
    if (level == shape.size() && values.empty() && level < most_levels) {
      shape.push_back(length);
    }
    return level < shape.size() && shape[level] == length &&
           std::all_of(value.begin(), value.end(), [&](py::handle item) { return gather(item, level + 1); });
  }

  /// False unless it is a plain array of doubles, which is the usual case and much quicker.
  bool copy(py::handle from) {
    Py_buffer view{};
    if (PyObject_GetBuffer(from.ptr(), &view, PyBUF_FORMAT | PyBUF_C_CONTIGUOUS) != 0) {
      PyErr_Clear();
      return false;
    }
    const bool is_plain = view.format != nullptr && std::string_view(view.format) == "d";
    if (is_plain) {
      shape.assign(view.shape, view.shape + view.ndim);
      values.resize(view.len / sizeof(double));
      std::copy_n(static_cast<const char*>(view.buf), view.len, reinterpret_cast<char*>(values.data()));
    }
    PyBuffer_Release(&view);
    return is_plain;
  }
};

std::string shape_text(std::span<const py::ssize_t> shape) {
  std::vector<std::string> lengths;
  for (const py::ssize_t length : shape) {
    lengths.push_back(length < 0 ? "n" : std::to_string(length));
  }
  return fmt::format("({}{})", fmt::join(lengths, ", "), shape.size() == 1 ? "," : "");
}

/// Rows of two or of three numbers.
Eigen::MatrixXd places_in(py::handle from, const std::string& name) {
  auto places = from_python<Eigen::MatrixXd>(from, name);
  if (places.size() > 0 && places.rows() != 2 && places.rows() != 3) {
    throw InputError(fmt::format("{} has the shape ({}, {}). Give one row for each point: u, v or x, y, z.",
                                 name, places.cols(), places.rows()));
  }
  return places;
}

/// The array as OpenCV sees it, or nothing if its type or its layout will not do.
cv::Mat view_of(const py::buffer_info& array, Role role) {
  constexpr std::string_view formats = "BbHhifd";  // In the order of CV_8U to CV_64F.
  constexpr std::array<std::string_view, 4> allowed{"BH", "Hf", "BH?", formats};
  const auto& shape = array.shape;
  const py::ssize_t channels = array.ndim == 3 ? shape[2] : 1;
  if ((array.ndim != 2 && array.ndim != 3) || array.size == 0 || array.size > INT_MAX ||
      array.format.size() != 1 ||
      allowed.at(static_cast<int>(role)).find(array.format[0]) == std::string_view::npos ||
      channels > (role == Role::picture || role == Role::any ? 4 : 1)) {
    return {};
  }
  const py::ssize_t item = array.itemsize;
  const bool has_packed_rows = array.strides[1] == channels * item &&
                               (channels == 1 || array.strides[2] == item) &&
                               array.strides[0] >= shape[1] * channels * item;
  if (!has_packed_rows || array.strides[0] % item != 0 ||
      reinterpret_cast<std::uintptr_t>(array.ptr) % item != 0) {
    return {};
  }
  const int depth = array.format == "?" ? CV_8U : static_cast<int>(formats.find(array.format[0]));
  return {static_cast<int>(shape[0]), static_cast<int>(shape[1]),
          CV_MAKETYPE(depth, static_cast<int>(channels)), array.ptr,
          static_cast<std::size_t>(array.strides[0])};
}

}  // namespace

cv::Mat Input::image_or_none(py::handle from, Role role, const std::string& name) {
  return from.is_none() ? cv::Mat() : image(from, role, name);
}

cv::Mat Input::image(py::handle from, Role role, const std::string& name) {
  constexpr std::array converters{"as_picture", "as_depth", "as_mask", "as_any_image"};
  const auto held_view = [&](py::handle array) {
    return view_of(held_.emplace_back(py::reinterpret_borrow<py::buffer>(array).request()), role);
  };
  cv::Mat view = py::isinstance<py::buffer>(from) ? held_view(from) : cv::Mat();
  if (view.empty()) {
    view = held_view(from_package("_arrays").attr(converters.at(static_cast<int>(role)))(from, name));
  }
  return view;
}

std::vector<cv::Mat> Input::images(py::handle from, Role role, const std::string& name) {
  std::vector<cv::Mat> all;
  for (const py::handle item : items(from, name)) {
    all.push_back(image(item, role, name));
  }
  return all;
}

std::vector<double> Input::numbers(py::handle from, std::span<py::ssize_t> shape, const std::string& name) {
  Gathered found;
  if (from.is_none()) {
    found.shape = {0};
  } else if (!found.copy(from) && !found.gather(from)) {
    refuse_type(from, "numbers in the shape " + shape_text(shape), name);
  }
  if (found.values.empty() && shape[0] < 0) {
    std::ranges::replace(shape, -1, 0);
    return {};
  }
  if (!std::ranges::equal(shape, found.shape,
                          [](auto wanted, auto is) { return wanted < 0 || wanted == is; })) {
    throw InputError(fmt::format("{} has the shape {}. Give it the shape {}.", name, shape_text(found.shape),
                                 shape_text(shape)));
  }
  std::ranges::copy(found.shape, shape.begin());
  return found.values;
}

void Input::refuse_type(py::handle from, std::string_view wanted, const std::string& name) {
  throw py::type_error(fmt::format("{} must be {}, not this {}", name, wanted, Py_TYPE(from.ptr())->tp_name));
}

py::list Input::items(py::handle from, const std::string& name) {
  if (!py::isinstance<py::iterable>(from) || py::isinstance<py::str>(from)) {
    refuse_type(from, "a list", name);
  }
  // A list of its own, which no other thread changes meanwhile.
  return py::handle(reinterpret_cast<PyObject*>(&PyList_Type))(from);
}

int Input::whole(double number, const std::string& name) {
  if (number != std::floor(number) || std::abs(number) > INT_MAX) {
    throw InputError(
        fmt::format("{} has the value {}. Give a whole number of at most 31 bits.", name, number));
  }
  return static_cast<int>(number);
}

std::size_t Input::choice(py::handle from, std::span<const char* const> choices, const std::string& name) {
  const auto word = from_python<std::string>(from, name);
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found == choices.end()) {
    throw InputError(fmt::format("{} is \"{}\". Choose from: {}.", name, word, fmt::join(choices, ", ")));
  }
  return found - choices.begin();
}

void Input::read(py::handle from, bool& to, const std::string& name) {
  to = from_python<double>(from, name) != 0;
}

void Input::read(py::handle from, int& to, const std::string& name) {
  to = whole(from_python<double>(from, name), name);
}

void Input::read(py::handle from, double& to, const std::string& name) {
  to = PyFloat_AsDouble(from.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    refuse_type(from, "a number", name);
  }
}

void Input::read(py::handle from, std::string& to, const std::string& name) {
  if (!py::isinstance<py::str>(from)) {
    refuse_type(from, "a str", name);
  }
  to = py::str(from);
}

void Input::read(py::handle from, std::filesystem::path& to, const std::string& name) {
  if (!py::isinstance<py::str>(from) && !py::isinstance<py::bytes>(from) &&
      !py::hasattr(from, "__fspath__")) {
    refuse_type(from, "a path", name);
  }
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(from.ptr(), &encoded) == 0) {
    throw py::error_already_set();
  }
  to = std::string(py::reinterpret_steal<py::bytes>(encoded));
}

void Input::read(py::handle from, Moment& to, const std::string& name) {
  if (py::hasattr(from, "total_seconds")) {
    to = std::chrono::duration<double>(from_python<double>(from.attr("total_seconds")(), name));
  } else if (PyIndex_Check(from.ptr()) != 0 && from_python<int>(from, name) >= 0) {
    to = static_cast<std::size_t>(from_python<int>(from, name));
  } else {
    refuse_type(from, "a frame's number from 0, or a datetime.timedelta", name);
  }
}

void Input::read(py::handle from, cv::Rect& to, const std::string& name) {
  constexpr double farthest_px = 1e8;  // So that no sum of two overflows.
  const auto box = from_python<Eigen::Vector4d>(from, name);
  const auto at = [&](int place) {
    return whole(std::clamp(std::round(box[place]), -farthest_px, farthest_px), name);
  };
  to = {at(0), at(1), at(2), at(3)};
}

void Input::read(py::handle from, Points& to, const std::string& name) {
  const Eigen::MatrixXd places = places_in(from, name);
  to.setZero(3, places.cols());
  if (places.size() > 0) {
    to.topRows(places.rows()) = places;
  }
}

void Input::read(py::handle from, Eigen::Quaterniond& to, const std::string& name) {
  to.coeffs() = from_python<Eigen::Vector4d>(from, name);
}

void Input::read(py::handle from, Eigen::Isometry3d& to, const std::string& name) {
  to.matrix() = from_python<Eigen::Matrix4d>(from, name).transpose();
  if (!to.matrix().row(3).isApprox(Eigen::RowVector4d::UnitW(), 1e-6)) {
    throw InputError(name + " does not end in the row 0, 0, 0, 1. Put the translation in its last column.");
  }
}

void Input::read(py::handle from, std::vector<Query>& to, const std::string& name) {
  const Eigen::MatrixXd places = places_in(from, name);
  for (int point = 0; point < places.cols() && places.size() > 0; ++point) {
    const double* const place = &places(0, point);
    to.push_back(places.rows() == 2 ? Query(Eigen::Vector2d(place)) : Query(Eigen::Vector3d(place)));
  }
}

void Input::read(py::handle from, Mesh& to, const std::string& name) {
  read_members(from, to, name);
  if (!shapes::is_whole(to)) {
    throw InputError(
        fmt::format("{} is not whole. Give finite vertices, and elements that name only its {} "
                    "vertices, counted from 0.",
                    name, to.vertices.cols()));
  }
}

void Input::read(py::handle from, Result& to, const std::string& name) {
  require<Result>(from, name);
  constexpr std::array statuses{"tracked", "occluded", "lost"};
  to.status = static_cast<Status>(choice(from.attr("status"), statuses, name + ".status"));
  read(from.attr("time_s"), to.time_s, name + ".time_s");
  read(from.attr("confidence"), to.confidence, name + ".confidence");
  read(from.attr("mesh"), to.mesh, name + ".mesh");
  const auto flags = get<Eigen::VectorXd>(from.attr("vertex_visible"), name + ".vertex_visible");
  to.vertex_visible.assign(flags.data(), flags.data() + flags.size());
}

void Input::read(py::handle from, Shape& to, const std::string& name) {
  if (py::isinstance(from, from_package("ParametricShape"))) {
    to = own_shape(from);
  } else if (!read_one_of<Mesh, LearnedShape, Template>(from, to, name)) {
    refuse_type(from, "a limber.Mesh, LearnedShape, Template or ParametricShape", name);
  }
}

void Input::read(py::handle from, Frame& to, const std::string& name) {
  require<Frame>(from, name);
  to.color = image_or_none(from.attr("color"), Role::picture, "color");
  to.color = in_bgr(to.color, from.attr("order"));
  to.depth = image_or_none(from.attr("depth"), Role::depth, "depth");
  to.mask = image_or_none(from.attr("mask"), Role::mask, "mask");
  to.ignored = image_or_none(from.attr("ignored"), Role::mask, "ignored");
  if (to.ignored.depth() == CV_16U) {
    to.ignored = to.ignored != 0;
  }
  to.correction = image_or_none(from.attr("correction"), Role::mask, "correction");
  if (const py::object planes = from.attr("planes"); !planes.is_none()) {
    const py::tuple parts = planes.attr("_stacked")();
    to.planes = {images(parts[0], Role::any, "planes.channels"),
                 get<int>(planes.attr("channel"), "planes.channel"), get<int>(parts[1], "planes"),
                 get<double>(planes.attr("slice_spacing_px"), "planes.slice_spacing_px"),
                 get<std::optional<double>>(planes.attr("pixel_size_m"), "planes.pixel_size_m")};
  }
  read(from.attr("depth_scale"), to.depth_counts_per_m, "depth_scale");
  read(from.attr("time_s"), to.time_s, "time_s");
  to.camera = get<std::optional<Camera>>(from.attr("camera"), "camera").value_or(to.camera);
  to.pose = get<std::optional<Eigen::Isometry3d>>(from.attr("pose"), "pose").value_or(to.pose);
  read(from.attr("grippers"), to.grippers, "grippers");
  const py::list others = items(from.attr("others"), "others");
  for (const py::handle other : others) {
    if (py::isinstance(other, class_of<Frame>()) && py::len(other.attr("others")) > 0) {
      throw InputError(
          "a further camera's frame has others of its own. List them all in the first camera's.");
    }
  }
  read(others, to.others, "others");
}

cv::Mat Input::in_bgr(const cv::Mat& picture, py::handle order) {
  constexpr std::array orders{"bgr", "rgb"};
  if (choice(order, orders, "order") == 0 || picture.channels() < 3) {
    return picture;
  }
  return without_gil([&] {
    cv::Mat swapped;
    cv::cvtColor(picture, swapped, picture.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
    return swapped;
  });
}

}  // namespace limber::python
