#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "shapes/io/scanner.hpp"

// The structure of a PLY file, whether it holds a mesh or a cloud.
namespace limber::mesh_io::ply {

struct Property {
  std::string_view name;
  ScalarType type;
  std::optional<ScalarType> length_type;  ///< Only a list has one.
};

struct Element {
  std::string_view name;
  std::size_t count = 0;
  std::vector<Property> properties;
};

struct Header {
  Encoding encoding = Encoding::text;
  std::vector<Element> elements;
  std::map<std::string_view, std::string_view> notes;  ///< The `obj_info` lines, by their first word.
};

/// The values of each property of one row.
using Row = std::vector<std::vector<double>>;

[[nodiscard]] Header read_header(Scanner& scanner, std::size_t most_rows);

/// Throws InputError if the element has no such property.
[[nodiscard]] std::size_t find_scalar(const Element& element, std::string_view name);

void read_rows(Scanner& scanner, const Element& element, Encoding encoding,
               const std::function<void(const Row&)>& use);

}  // namespace limber::mesh_io::ply
