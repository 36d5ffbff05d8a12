#include <fmt/core.h>

#include "shapes/io/checks.hpp"
#include "shapes/io/formats.hpp"
#include "shapes/io/scanner.hpp"
#include "shapes/io/text.hpp"

namespace limber::mesh_io {
namespace {

constexpr std::size_t title_bytes = 80;
constexpr std::size_t header_bytes = title_bytes + uint32.size;
constexpr std::size_t normal_bytes = 3 * float32.size;
constexpr std::size_t attribute_bytes = 2;
constexpr std::size_t facet_bytes = normal_bytes + 9 * float32.size + attribute_bytes;

std::size_t declared_facets(std::string_view bytes) {
  return static_cast<std::size_t>(decode_scalar(bytes.substr(title_bytes), uint32, Encoding::little_endian));
}

/// Rounds down, since some exporters pad the file with a few bytes.
std::size_t stored_facets(std::string_view bytes) {
  return (bytes.size() - header_bytes) / facet_bytes;
}

void join_last_three_points(CellSoup& soup) {
  const auto end = static_cast<double>(soup.points().size());
  soup.add_polygon(std::array{end - 3, end - 2, end - 1});
}

CellSoup parse_binary(std::string_view bytes) {
  CellSoup soup;
  Scanner scanner(bytes.substr(header_bytes));
  for (std::size_t facet = 0; facet < stored_facets(bytes); ++facet) {
    scanner.bytes(normal_bytes);
    soup.add_points(scanner.scalars(9, float32, Encoding::little_endian));
    scanner.bytes(attribute_bytes);
    join_last_three_points(soup);
  }
  return soup;
}

/// Reads the facets that follow "solid", and the "endsolid" that shows that none is missing.
void read_solid(Scanner& scanner, CellSoup& soup) {
  scanner.skip_line();
  for (auto keyword = scanner.word(); !same_word(keyword, "endsolid"); keyword = scanner.word()) {
    if (same_word(keyword, "facet")) {
      scanner.skip_line();
      scanner.expect("outer");
      scanner.expect("loop");
      for (int corner = 0; corner < 3; ++corner) {
        scanner.expect("vertex");
        soup.add_points(scanner.scalars(3, float32, Encoding::text));
      }
      scanner.expect("endloop");
      scanner.expect("endfacet");
      join_last_three_points(soup);
    } else if (!same_word(keyword, "color")) {
      scanner.reject_word(keyword, R"("facet" or "endsolid")");
    }
    scanner.skip_line();
  }
  scanner.skip_line();
}

CellSoup parse_text(std::string_view bytes) {
  CellSoup soup;
  Scanner scanner(bytes);
  for (auto keyword = scanner.word(); !keyword.empty(); keyword = scanner.word()) {
    if (!same_word(keyword, "solid")) {
      scanner.reject_word(keyword, R"("solid")");
    }
    read_solid(scanner, soup);
  }
  return soup;
}

}  // namespace

bool is_binary_stl(std::string_view bytes) {
  return bytes.size() >= header_bytes && declared_facets(bytes) == stored_facets(bytes);
}

CellSoup parse_stl(std::string_view bytes) {
  if (is_binary_stl(bytes)) {
    return parse_binary(bytes);
  }
  // The top byte of any plausible count of facets is zero, which text never holds.
  if (bytes.size() >= header_bytes && bytes[header_bytes - 1] == '\0') {
    reject(
        fmt::format("it declares {} triangles but holds {}", declared_facets(bytes), stored_facets(bytes)));
  }
  return parse_text(bytes);
}

}  // namespace limber::mesh_io
