#pragma once

#include <memory>

#include "python/bindings/array.hpp"
#include "python/bindings/records.hpp"

namespace limber::python {

/// Makes Python objects of values, which it may move from. An array takes over the memory of its value, and
/// so is no copy, shares it with nothing, and frees it when the last view of it goes.
class Output {
 public:
  template <typename Number>
  static std::enable_if_t<std::is_arithmetic_v<Number>, py::object> write(Number value) {
    return py::cast(value);
  }

  static py::object write(std::monostate /*nothing*/) { return py::none(); }
  static py::object write(std::string_view text);
  static py::object write(cv::Mat& image);
  static py::object write(std::vector<int>& values);
  static py::object write(std::vector<bool>& flags);
  static py::object write(std::vector<Measure>& measures);
  static py::object write(Eigen::Quaterniond& orientation);
  static py::object write(Eigen::Isometry3d& pose);
  static py::object write(Frame& frame);
  static py::object write(Result& result);

  /// Each column of a matrix is a row in Python.
  template <typename Scalar, int rows, int columns>
  static py::object write(Eigen::Matrix<Scalar, rows, columns>& matrix) {
    return columns == 1 ? array_of<Scalar>(matrix, {matrix.size()})
                        : array_of<Scalar>(matrix, {matrix.cols(), matrix.rows()});
  }

  template <std::size_t corners>
  static py::object write(std::vector<std::array<int, corners>>& elements) {
    return array_of<int>(elements, {std::ssize(elements), corners});
  }

  template <typename Enum>
  static std::enable_if_t<std::is_enum_v<Enum>, py::object> write(Enum value) {
    return py::str(words<Enum>.at(static_cast<std::size_t>(value)));
  }

  template <typename Value>
  static py::object write(std::optional<Value>& value) {
    return value ? write(*value) : py::none();
  }

  template <typename... Values>
  static py::object write(std::variant<Values...>& value) {
    return std::visit([](auto& held) { return write(held); }, value);
  }

  template <typename Value>
  static py::object write(std::vector<Value>& values) {
    py::list list;
    for (Value& value : values) {
      list.append(write(value));
    }
    return list;
  }

  template <typename Value>
  static py::object write(std::map<int, Value>& values) {
    py::dict dict;
    for (auto& [id, value] : values) {
      dict[py::int_(id)] = write(value);
    }
    return dict;
  }

  template <Recorded Struct>
  static py::object write(Struct& value) {
    py::dict fields;
    std::apply([&](const auto&... each) { ((fields[each.name] = write(value.*each.pointer)), ...); },
               record<Struct>.members);
    return made(class_of<Struct>(), fields);
  }

 private:
  template <typename Scalar, typename Storage>
  static py::object array_of(Storage& storage, std::initializer_list<py::ssize_t> shape) {
    const auto kept = std::make_shared<Storage>(std::move(storage));
    return array_on({kept, kept->data(), py::format_descriptor<Scalar>::c, sizeof(Scalar)}, shape);
  }

  /// Each quantity of the samples, by name, as an array of that shape.
  static py::dict quantities_of(const std::vector<FieldSample>& samples, std::optional<double> pixel_size_m,
                                std::initializer_list<py::ssize_t> shape);
  static py::dict grid_of(const Field& field);

  static py::object made(py::handle record_class, const py::dict& fields);
};

template <typename Value>
[[nodiscard]] py::object to_python(Value value) {
  return Output::write(value);
}

}  // namespace limber::python
