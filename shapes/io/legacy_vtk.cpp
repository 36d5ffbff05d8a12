#include <algorithm>

#include "shapes/io/checks.hpp"
#include "shapes/io/formats.hpp"
#include "shapes/io/scanner.hpp"
#include "shapes/io/text.hpp"
#include "shapes/io/vtk_cells.hpp"

namespace limber::mesh_io {
namespace {

class LegacyVtkParser {
 public:
  explicit LegacyVtkParser(std::string_view bytes) : scanner_(bytes) {
    read_signature(bytes);
    read_header();
  }

  CellSoup parse() {
    CellSoup soup;
    VtkCells grid_cells;
    for (auto keyword = next_keyword(); !ends_geometry(keyword); keyword = next_keyword()) {
      if (same_word(keyword, "points")) {
        soup.add_points(read_typed_array(3 * scanner_.count(max_vertices, "vertices")));
      } else if (same_word(keyword, "cells")) {
        grid_cells = read_cells();
      } else if (same_word(keyword, "cell_types")) {
        grid_cells.types = read_array(scanner_.count(max_cells, "cells"), int32);
      } else if (same_word(keyword, "polygons")) {
        add_vtk_cells(read_cells_of_type(VtkCell::polygon), soup);
      } else if (same_word(keyword, "triangle_strips")) {
        add_vtk_cells(read_cells_of_type(VtkCell::triangle_strip), soup);
      } else if (same_word(keyword, "vertices") || same_word(keyword, "lines")) {
        read_cells();
      } else {
        scanner_.reject_word(keyword, "a section such as POINTS or CELLS");
      }
    }
    add_vtk_cells(grid_cells, soup);
    return soup;
  }

 private:
  static bool ends_geometry(std::string_view keyword) {
    return keyword.empty() || same_word(keyword, "point_data") || same_word(keyword, "cell_data");
  }

  /// The first line looks like a comment to the scanner, so it gets one of its own that starts after the `#`.
  void read_signature(std::string_view bytes) {
    const std::size_t start = std::ranges::find_if_not(bytes, is_space) - bytes.begin();
    Scanner signature(bytes.substr(std::min(start + 1, bytes.size())));
    if (!same_word(signature.word_on_line(), "vtk")) {
      reject(R"(it does not start with "# vtk DataFile Version")",
             "Save it as legacy VTK, or give it the ending of its real format");
    }
    signature.expect("DataFile");
    signature.expect("Version");
    has_offsets_ = signature.to_number(signature.word_on_line()) >= 5;
    scanner_.bytes(start);
    scanner_.skip_line();
  }

  void read_header() {
    scanner_.skip_line();  // The title.
    const std::string_view storage = scanner_.word();
    if (same_word(storage, "binary")) {
      encoding_ = Encoding::big_endian;
    } else if (!same_word(storage, "ascii")) {
      scanner_.reject_word(storage, "ASCII or BINARY");
    }
    scanner_.expect("DATASET");
    const std::string_view dataset = scanner_.word();
    if (!same_word(dataset, "unstructured_grid") && !same_word(dataset, "polydata")) {
      reject("its dataset is " + quote(dataset), "Save it as UNSTRUCTURED_GRID or POLYDATA");
    }
  }

  /// Passes over what ParaView adds: metadata, which end at an empty line, and fields ahead of the points.
  std::string_view next_keyword() {
    std::string_view keyword = scanner_.word();
    if (same_word(keyword, "field")) {
      while (!keyword.empty() && !same_word(keyword, "points")) {
        scanner_.skip_line();
        keyword = scanner_.word();
      }
    } else if (same_word(keyword, "metadata")) {
      do {
        scanner_.skip_line();
      } while (!scanner_.word_on_line().empty());
      keyword = scanner_.word();
    }
    return keyword;
  }

  std::vector<double> read_array(std::size_t count, ScalarType type) {
    if (encoding_ != Encoding::text) {
      scanner_.skip_line();
    }
    return scanner_.scalars(count, type, encoding_);
  }

  std::vector<double> read_typed_array(std::size_t count) {
    return read_array(count, scalar_type(scanner_.word_on_line()));
  }

  std::vector<double> read_named_array(std::string_view name, std::size_t count) {
    if (const std::string_view keyword = next_keyword(); !same_word(keyword, name)) {
      scanner_.reject_word(keyword, name);
    }
    return read_typed_array(count);
  }

  VtkCells read_cells() {
    const std::size_t count = scanner_.count(max_cells, "cells");
    const std::size_t size = scanner_.count(max_array_values, "values in an array");
    return has_offsets_ ? read_offset_cells(count, size) : read_counted_cells(count, size);
  }

  VtkCells read_cells_of_type(VtkCell type) {
    VtkCells cells = read_cells();
    cells.types.assign(cells.ends.size(), static_cast<double>(type));
    return cells;
  }

  /// From version 5: where each cell starts and the last one ends, then all nodes.
  VtkCells read_offset_cells(std::size_t offset_count, std::size_t node_count) {
    VtkCells cells;
    cells.ends = read_named_array("OFFSETS", offset_count);
    if (!cells.ends.empty()) {
      cells.ends.erase(cells.ends.begin());
    }
    cells.nodes = read_named_array("CONNECTIVITY", node_count);
    return cells;
  }

  /// Up to version 4: each cell is its number of nodes, then the nodes.
  VtkCells read_counted_cells(std::size_t cell_count, std::size_t value_count) {
    const std::vector<double> values = read_array(value_count, int32);
    VtkCells cells;
    std::span<const double> rest = values;
    while (!rest.empty() && rest[0] < static_cast<double>(rest.size())) {
      const auto nodes = rest.subspan(1, checked_count(rest[0], max_array_values, "nodes in a cell"));
      cells.nodes.insert(cells.nodes.end(), nodes.begin(), nodes.end());
      cells.ends.push_back(static_cast<double>(cells.nodes.size()));
      rest = rest.subspan(1 + nodes.size());
    }
    if (!rest.empty() || cells.ends.size() != cell_count) {
      reject("its list of cells does not match the counts above it");
    }
    return cells;
  }

  Scanner scanner_;
  Encoding encoding_ = Encoding::text;
  bool has_offsets_ = false;
};

}  // namespace

CellSoup parse_legacy_vtk(std::string_view bytes) {
  return LegacyVtkParser(bytes).parse();
}

}  // namespace limber::mesh_io
