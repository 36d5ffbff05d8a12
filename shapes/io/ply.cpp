#include "shapes/io/ply.hpp"

#include <algorithm>

#include "shapes/io/checks.hpp"
#include "shapes/io/formats.hpp"
#include "shapes/io/text.hpp"

namespace limber::mesh_io {
namespace ply {
namespace {

Encoding read_encoding(Scanner& scanner) {
  const std::string_view name = scanner.word_on_line();
  if (same_word(name, "binary_little_endian")) {
    return Encoding::little_endian;
  }
  if (same_word(name, "binary_big_endian")) {
    return Encoding::big_endian;
  }
  if (!same_word(name, "ascii")) {
    scanner.reject_word(name, "ascii, binary_little_endian or binary_big_endian");
  }
  return Encoding::text;
}

Property read_property(Scanner& scanner) {
  std::string_view type_name = scanner.word_on_line();
  std::optional<ScalarType> length_type;
  if (same_word(type_name, "list")) {
    length_type = scalar_type(scanner.word_on_line());
    type_name = scanner.word_on_line();
  }
  return {scanner.word_on_line(), scalar_type(type_name), length_type};
}

std::size_t find_corners(const Element& element) {
  const auto found = std::ranges::find_if(element.properties, [](const Property& property) {
    return same_word(property.name, "vertex_indices") || same_word(property.name, "vertex_index");
  });
  if (found == element.properties.end()) {
    reject(R"(its faces have no property "vertex_indices")");
  }
  return found - element.properties.begin();
}

void read_element(Scanner& scanner, const Element& element, Encoding encoding, CellSoup& soup) {
  if (same_word(element.name, "vertex")) {
    const std::size_t x = find_scalar(element, "x");
    const std::size_t y = find_scalar(element, "y");
    const std::size_t z = find_scalar(element, "z");
    read_rows(scanner, element, encoding, [&](const Row& row) {
      soup.add_point({row[x][0], row[y][0], row[z][0]});
    });
  } else if (same_word(element.name, "face")) {
    const std::size_t corners = find_corners(element);
    read_rows(scanner, element, encoding, [&](const Row& row) { soup.add_polygon(row[corners]); });
  } else {
    read_rows(scanner, element, encoding, [](const Row&) {});
  }
}

}  // namespace

Header read_header(Scanner& scanner, std::size_t most_rows) {
  Header header;
  scanner.expect("ply");
  for (auto keyword = scanner.word(); !same_word(keyword, "end_header"); keyword = scanner.word()) {
    if (same_word(keyword, "format")) {
      header.encoding = read_encoding(scanner);
    } else if (same_word(keyword, "element")) {
      header.elements.push_back({scanner.word_on_line(), scanner.count(most_rows, "rows"), {}});
      checked_count(static_cast<double>(header.elements.size()), max_ply_declarations, "elements");
    } else if (same_word(keyword, "property") && !header.elements.empty()) {
      std::vector<Property>& properties = header.elements.back().properties;
      properties.push_back(read_property(scanner));
      checked_count(static_cast<double>(properties.size()), max_ply_declarations, "properties");
    } else if (same_word(keyword, "obj_info")) {
      const std::string_view name = scanner.word_on_line();
      header.notes[name] = scanner.word_on_line();
    } else if (keyword.empty() || same_word(keyword, "property") || parse_number(keyword)) {
      // Some programs write comments with no keyword.
      scanner.reject_word(keyword, "format, element, property, comment or end_header");
    }
    scanner.skip_line();
  }
  scanner.skip_line();
  return header;
}

std::size_t find_scalar(const Element& element, std::string_view name) {
  const auto found = std::ranges::find_if(element.properties, [&](const Property& property) {
    return !property.length_type && same_word(property.name, name);
  });
  if (found == element.properties.end()) {
    reject("its element " + quote(element.name) + " has no property " + quote(name));
  }
  return found - element.properties.begin();
}

void read_rows(Scanner& scanner, const Element& element, Encoding encoding,
               const std::function<void(const Row&)>& use) {
  Row row(element.properties.size());
  for (std::size_t i = 0; i < element.count && !row.empty(); ++i) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto& [name, type, length_type] = element.properties[column];
      if (length_type) {
        row[column] = scanner.scalars(
            checked_count(scanner.scalar(*length_type, encoding), max_array_values, "values in a list"), type,
            encoding);
      } else {
        row[column].assign(1, scanner.scalar(type, encoding));
      }
    }
    use(row);
  }
}

}  // namespace ply

CellSoup parse_ply(std::string_view bytes) {
  Scanner scanner(bytes);
  const ply::Header header = ply::read_header(scanner, max_array_values);
  CellSoup soup;
  for (const ply::Element& element : header.elements) {
    if (element.count > 0) {
      ply::read_element(scanner, element, header.encoding, soup);
    }
  }
  // Left-over data mean that the header's counts are wrong, and with them what was read.
  if (!scanner.word().empty()) {
    reject("it holds more data than its header declares");
  }
  return soup;
}

}  // namespace limber::mesh_io
