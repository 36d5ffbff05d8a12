#pragma once

#include <array>
#include <limber/shapes/mesh.hpp>
#include <limber/trackers/field.hpp>
#include <string_view>

namespace limber::io {

/// A number that the tables, the VTU files, the report and Python all give for a sample of a field.
struct Quantity {
  std::string_view name;
  bool is_length = false;  ///< In pixels. Its twin in metres has `_m` after its name.
};

inline constexpr std::array<Quantity, 20> quantities{
    {{"du", true}, {"dv", true},  {"e_uu"},        {"e_vv"},        {"e_uv"},
     {"e_1"},      {"e_2"},       {"e_1_angle"},   {"log_uu"},      {"log_vv"},
     {"log_uv"},   {"von_mises"}, {"sd_du", true}, {"sd_dv", true}, {"sd_e_uu"},
     {"sd_e_vv"},  {"sd_e_uv"},   {"correlation"}, {"gauge", true}, {"opening", true}}};

using QuantityValues = std::array<float, quantities.size()>;

[[nodiscard]] QuantityValues quantities_of(const FieldSample& sample);

/// A field as triangles between its samples, where the frame has them. It has none over a place that was not
/// measured, but spans an open crack.
struct FieldMesh {
  /// If it has more samples than `most_vertices`, it takes every n-th row and column.
  FieldMesh(const Field& field, int most_vertices);

  Mesh mesh;
  std::vector<QuantityValues> values;  ///< At each vertex.
};

}  // namespace limber::io
