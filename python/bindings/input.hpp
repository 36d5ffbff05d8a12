#pragma once

#include <filesystem>
#include <limber/shapes/parametric.hpp>
#include <limber/vision/recording.hpp>
#include <span>

#include "python/bindings/records.hpp"

namespace limber::python {

/// What an image is for. That decides which types it may have, and what other types are taken to mean.
enum class Role { picture, depth, mask, any };

/// Reads the arguments of one call. An error names the argument: TypeError for another kind of thing, and
/// InputError for a value that will not do.
///
/// Images are not copied where they need not be, so they are valid only while this lives.
class Input {
 public:
  template <typename Value>
  [[nodiscard]] Value get(py::handle from, const std::string& name) {
    Value value{};
    read(from, value, name);
    return value;
  }

  [[nodiscard]] cv::Mat image(py::handle from, Role role, const std::string& name);
  [[nodiscard]] std::vector<cv::Mat> images(py::handle from, Role role, const std::string& name);

  /// A copy if `order` is "rgb".
  [[nodiscard]] static cv::Mat in_bgr(const cv::Mat& picture, py::handle order);

  /// Numbers in nested sequences or in any array, last index first. `shape` is the wanted one, with -1 for
  /// any length, and becomes the one found. None and [] count as no rows.
  static std::vector<double> numbers(py::handle from, std::span<py::ssize_t> shape, const std::string& name);

 private:
  [[noreturn]] static void refuse_type(py::handle from, std::string_view wanted, const std::string& name);
  cv::Mat image_or_none(py::handle from, Role role, const std::string& name);
  static py::list items(py::handle from, const std::string& name);
  static int whole(double number, const std::string& name);
  static std::size_t choice(py::handle from, std::span<const char* const> choices, const std::string& name);

  static void read(py::handle from, bool& to, const std::string& name);
  static void read(py::handle from, int& to, const std::string& name);
  static void read(py::handle from, double& to, const std::string& name);
  static void read(py::handle from, std::string& to, const std::string& name);
  static void read(py::handle from, std::filesystem::path& to, const std::string& name);
  static void read(py::handle from, Moment& to, const std::string& name);
  static void read(py::handle from, cv::Rect& to, const std::string& name);
  static void read(py::handle from, Points& to, const std::string& name);
  static void read(py::handle from, Eigen::Quaterniond& to, const std::string& name);
  static void read(py::handle from, Eigen::Isometry3d& to, const std::string& name);
  static void read(py::handle from, std::vector<Query>& to, const std::string& name);
  void read(py::handle from, Mesh& to, const std::string& name);
  void read(py::handle from, Shape& to, const std::string& name);
  void read(py::handle from, Frame& to, const std::string& name);
  /// Only its time, its quality and its mesh, which are what a servo looks at.
  void read(py::handle from, Result& to, const std::string& name);

  /// Each column of a matrix is a row in Python, as it is for points.
  template <typename Scalar, int rows, int columns>
  static void read(py::handle from, Eigen::Matrix<Scalar, rows, columns>& to, const std::string& name) {
    std::array<py::ssize_t, 2> shape{columns, rows};
    const std::vector<double> values = numbers(from, std::span(shape).last(columns == 1 ? 1 : 2), name);
    to.resize(shape[1], shape[0]);
    std::copy(values.begin(), values.end(), to.data());
  }

  template <std::size_t corners>
  static void read(py::handle from, std::vector<std::array<int, corners>>& to, const std::string& name) {
    std::array<py::ssize_t, 2> shape{-1, corners};
    const std::vector<double> values = numbers(from, shape, name);
    to.resize(shape[0]);
    for (std::size_t place = 0; place < values.size(); ++place) {
      to[place / corners][place % corners] = whole(values[place], name);
    }
  }

  template <typename Enum>
  static std::enable_if_t<std::is_enum_v<Enum>> read(py::handle from, Enum& to, const std::string& name) {
    to = static_cast<Enum>(choice(from, words<Enum>, name));
  }

  template <typename Value>
  void read(py::handle from, std::optional<Value>& to, const std::string& name) {
    to = from.is_none() ? std::nullopt : std::optional(get<Value>(from, name));
  }

  template <typename Value>
  void read(py::handle from, std::vector<Value>& to, const std::string& name) {
    for (const py::handle item : items(from, name)) {
      to.push_back(get<Value>(item, name + '[' + std::to_string(to.size()) + ']'));
    }
  }

  template <typename Value>
  void read(py::handle from, std::map<int, Value>& to, const std::string& name) {
    if (!py::hasattr(from, "keys")) {
      refuse_type(from, "a dict by id", name);
    }
    for (const py::handle key : from.attr("keys")()) {
      const int id = get<int>(key, "a key of " + name);
      read(from[key], to[id], name + '[' + std::to_string(id) + ']');
    }
  }

  template <Recorded... Structs>
  void read(py::handle from, std::variant<Structs...>& to, const std::string& name) {
    if (!read_one_of<Structs...>(from, to, name)) {
      refuse_type(from, ("one of limber's" + ... + (std::string(" ") + record<Structs>.name)), name);
    }
  }

  template <Recorded Struct>
  static void require(py::handle from, const std::string& name) {
    if (!py::isinstance(from, class_of<Struct>())) {
      refuse_type(from, std::string("a limber.") + record<Struct>.name, name);
    }
  }

  template <Recorded Struct>
  void read(py::handle from, Struct& to, const std::string& name) {
    read_members(from, to, name);
  }

  template <Recorded Struct>
  void read_members(py::handle from, Struct& to, const std::string& name) {
    const auto read_member = [&](const auto& each) {
      if constexpr (record<Struct>.name == nullptr) {
        if (const py::object value = from.attr("get")(each.name); !value.is_none()) {
          read(value, to.*each.pointer, each.name);
        }
      } else {
        read(from.attr(each.name), to.*each.pointer, name + '.' + each.name);
      }
    };
    if constexpr (record<Struct>.name != nullptr) {
      require<Struct>(from, name);
    }
    std::apply([&](const auto&... members) { (read_member(members), ...); }, record<Struct>.members);
  }

  /// Whether it is one of `Structs`, and so has been read.
  template <Recorded... Structs>
  bool read_one_of(py::handle from, auto& to, const std::string& name) {
    return ((py::isinstance(from, class_of<Structs>()) && (to = get<Structs>(from, name), true)) || ...);
  }

  std::vector<py::buffer_info> held_;
};

/// For a value that holds no image.
template <typename Value>
[[nodiscard]] Value from_python(py::handle from, const std::string& name) {
  return Input().get<Value>(from, name);
}

/// Stands for a subclass of `limber.ParametricShape`. It may be called and dropped without the GIL.
[[nodiscard]] std::shared_ptr<const ParametricShape> own_shape(py::handle shape);

}  // namespace limber::python
