#include <fmt/ranges.h>

#include <limber/error.hpp>
#include <limber/trackers/shape_files.hpp>
#include <nlohmann/json.hpp>

#include "shapes/mesh/loops.hpp"
#include "trackers/files/formats.hpp"
#include "trackers/models/given_shape.hpp"
#include "vision/recordings/files.hpp"

namespace limber::tracking {
namespace {

constexpr int learned_format_version = 1;

template <typename Item, typename ToText>
std::string list_of(const std::vector<Item>& items, ToText to_text) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), to_text);
  return fmt::format("[{}]", fmt::join(texts, ",\n"));
}

/// A list for each column.
std::string columns_text(const Eigen::MatrixXd& matrix) {
  std::vector<std::string> columns;
  for (const auto& column : matrix.colwise()) {
    columns.push_back(fmt::format("[{:.7g}]", fmt::join(column.data(), column.data() + column.size(), ",")));
  }
  return fmt::format("[{}]", fmt::join(columns, ","));
}

[[noreturn]] void refuse_damaged() {
  throw InputError("is a learned shape, but damaged or cut short. Learn it again.");
}

Eigen::MatrixXd columns_in(const nlohmann::json& json, Eigen::Index rows) {
  const auto columns = json.get<std::vector<std::vector<double>>>();
  if (std::ranges::any_of(columns, [&](const auto& column) { return std::ssize(column) != rows; })) {
    refuse_damaged();
  }
  Eigen::MatrixXd matrix(rows, columns.size());
  for (Eigen::Index index = 0; index < matrix.cols(); ++index) {
    std::ranges::copy(columns[index], matrix.col(index).data());
  }
  return matrix;
}

}  // namespace

LearnedShape parse_learned(const std::string& json) {
  LearnedShape shape;
  try {
    const auto file = nlohmann::json::parse(json);
    check_format_version(file.value("format_version", 0.0), learned_format_version);
    shape.dimensions = file.at("dimensions");
    shape.mean.vertices = columns_in(file.at("mean"), 3);
    if (file.at("is_outline")) {
      shape.mean = shapes::loop_mesh(shape.mean.vertices);
    }
    shape.mean.triangles = file.at("triangles").get<std::vector<Triangle>>();
    shape.modes = columns_in(file.at("modes"), shape.mean.vertices.size());
    shape.residual = file.at("residual");
    for (const auto& outline : file.at("outlines")) {
      shape.outlines.emplace_back(columns_in(outline, 3));
    }
    for (const auto& filters : file.at("looks")) {
      shape.looks.emplace_back(columns_in(filters, std::ssize(filters.at(0))).cast<float>());
    }
  } catch (const nlohmann::json::exception&) {
    refuse_damaged();
  }
  check_learned(shape, shape.dimensions);
  return shape;
}

}  // namespace limber::tracking

namespace limber {

void write_shape(const std::filesystem::path& file, const LearnedShape& shape) {
  recordings::write_bytes(
      file, fmt::format("{{\"program\":\"limber\",\"content\":\"learned "
                        "shape\",\"format_version\":{},\n\"dimensions\":{},\"is_outline\":{},"
                        "\"residual\":{:.7g},\n\"mean\":{},\n\"triangles\":{},\n\"modes\":{},"
                        "\n\"outlines\":{},\n\"looks\":{}}}\n",
                        tracking::learned_format_version, shape.dimensions, !shape.mean.segments.empty(),
                        shape.residual, tracking::columns_text(shape.mean.vertices),
                        nlohmann::json(shape.mean.triangles).dump(), tracking::columns_text(shape.modes),
                        tracking::list_of(shape.outlines, tracking::columns_text),
                        tracking::list_of(shape.looks, [](const Eigen::MatrixXf& filters) {
                          return tracking::columns_text(filters.cast<double>());
                        })));
}

}  // namespace limber
