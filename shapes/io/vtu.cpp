#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <pugixml.hpp>

#include "shapes/io/base64.hpp"
#include "shapes/io/checks.hpp"
#include "shapes/io/formats.hpp"
#include "shapes/io/scanner.hpp"
#include "shapes/io/text.hpp"
#include "shapes/io/vtk_cells.hpp"

namespace limber::mesh_io {
namespace {

/// How a VTU file stores its binary arrays. Each starts with a header of sizes.
struct VtuBinaryLayout {
  Encoding byte_order = Encoding::little_endian;
  ScalarType header_type = uint32;
  std::string_view compressor;  ///< Empty if there is none.
};

/// The text or bytes from where an array starts. They may go on past its end.
struct StoredArray {
  std::string_view bytes;
  bool base64 = true;
};

/// No deflate stream expands by more, so a larger claim is refused before any memory is taken for it.
constexpr std::size_t best_zlib_ratio = 1032;

/// `count` bytes of the array, from byte `start`.
std::string slice(const StoredArray& stored, std::size_t start, std::size_t count) {
  std::string bytes = stored.base64 ? decode_base64(stored.bytes, start + count)
                                    : std::string(stored.bytes.substr(0, start + count));
  if (bytes.size() < start + count) {
    reject("an array ends too soon");
  }
  bytes.erase(0, start);
  return bytes;
}

std::vector<std::size_t> read_header(const StoredArray& stored, const VtuBinaryLayout& layout,
                                     std::size_t count) {
  const std::string bytes = slice(stored, 0, count * layout.header_type.size);
  std::vector<std::size_t> sizes;
  for (const double size : Scanner(bytes).scalars(count, layout.header_type, layout.byte_order)) {
    sizes.push_back(checked_count(size, max_file_bytes, "bytes in an array"));
  }
  return sizes;
}

void check_size(std::size_t declared, std::size_t needed) {
  if (declared != needed) {
    reject(fmt::format("an array holds {} bytes where {} are needed", declared, needed));
  }
}

void append_inflated(std::string_view block, std::size_t size, std::string& content) {
  if (size <= block.size() * best_zlib_ratio) {
    const std::size_t start = content.size();
    content.resize(start + size);
    uLongf inflated = size;
    const int status = uncompress(reinterpret_cast<Bytef*>(content.data() + start), &inflated,
                                  reinterpret_cast<const Bytef*>(block.data()), block.size());
    if (status == Z_OK && inflated == size) {
      return;
    }
  }
  reject("a compressed array is damaged");
}

/// The header holds the number of blocks, the size of a block, that of the last one (or 0 if it is full), and
/// then the compressed size of each.
std::string inflate_blocks(const StoredArray& stored, const VtuBinaryLayout& layout, std::size_t size) {
  constexpr std::size_t fixed_fields = 3;
  const std::size_t block_count = read_header(stored, layout, 1)[0];
  const std::vector<std::size_t> header = read_header(stored, layout, fixed_fields + block_count);
  const std::size_t block_size = header[1];
  const std::size_t last_size = header[2] > 0 ? header[2] : block_size;
  check_size(block_count > 0 ? (block_count - 1) * block_size + last_size : 0, size);

  std::size_t packed_size = 0;
  for (std::size_t block = 0; block < block_count; ++block) {
    packed_size += header[fixed_fields + block];
  }
  const std::string packed = slice(stored, header.size() * layout.header_type.size, packed_size);
  Scanner blocks(packed);
  std::string content;
  for (std::size_t block = 0; block < block_count; ++block) {
    append_inflated(blocks.bytes(header[fixed_fields + block]),
                    block + 1 < block_count ? block_size : last_size, content);
  }
  return content;
}

/// The content of an array, which must be `size` bytes long.
std::string unpack_vtu_array(const StoredArray& stored, const VtuBinaryLayout& layout, std::size_t size) {
  if (!layout.compressor.empty()) {
    return inflate_blocks(stored, layout, size);
  }
  check_size(read_header(stored, layout, 1)[0], size);
  return slice(stored, layout.header_type.size, size);
}

bool has_value(pugi::xml_node node, const char* attribute, std::string_view value) {
  return same_word(node.attribute(attribute).value(), value);
}

std::size_t read_count(pugi::xml_node node, const char* attribute, std::size_t limit, std::string_view what) {
  const std::optional<double> value = parse_number(Scanner(node.attribute(attribute).value()).word());
  if (!value) {
    reject(fmt::format("<{}> has no number in {}", node.name(), attribute));
  }
  return checked_count(*value, limit, what);
}

pugi::xml_node find_cell_array(pugi::xml_node piece, std::string_view name) {
  for (const pugi::xml_node array : piece.child("Cells").children("DataArray")) {
    if (has_value(array, "Name", name)) {
      return array;
    }
  }
  reject("its cells have no array " + quote(name));
}

/// Comments, and the elements that ParaView puts inside arrays, may cut the text into several runs.
std::string text_of(pugi::xml_node node) {
  std::string text;
  for (const pugi::xml_node child : node.children()) {
    text.append(child.value()).push_back(' ');
  }
  return text;
}

std::vector<double> parse_text_array(std::string_view text, std::size_t count) {
  Scanner scanner(text);
  std::vector<double> values;
  for (auto word = scanner.word(); !word.empty() && values.size() <= count; word = scanner.word()) {
    const std::optional<double> value = parse_number(word);
    if (!value) {
      reject(fmt::format("an array has {} where a number should be", quote(word)));
    }
    values.push_back(*value);
  }
  if (values.size() != count) {
    reject(fmt::format("an array has {} than the {} numbers that are needed",
                       values.size() < count ? "fewer" : "more", count));
  }
  return values;
}

class VtuParser {
 public:
  explicit VtuParser(std::string_view bytes) {
    load_xml(bytes);
    const pugi::xml_node root = document_.child("VTKFile");
    grid_ = root.child("UnstructuredGrid");
    if (!grid_) {
      reject("it is not a VTK unstructured grid", "Save it as one, or as OBJ, PLY or STL");
    }
    appended_.base64 = !has_value(root.child("AppendedData"), "encoding", "raw");
    read_layout(root);
  }

  CellSoup parse() const {
    CellSoup soup;
    for (const pugi::xml_node piece : grid_.children("Piece")) {
      read_piece(piece, soup);
    }
    return soup;
  }

 private:
  /// Appended data may be raw bytes, which no XML parser takes, so they are cut off at their mark.
  void load_xml(std::string_view bytes) {
    const std::size_t mark = bytes.find('_', bytes.find('>', bytes.find("<AppendedData")));
    std::string xml(bytes.substr(0, mark));
    if (mark != std::string_view::npos) {
      xml += "</AppendedData></VTKFile>";
      appended_.bytes = bytes.substr(mark + 1);
    }
    const pugi::xml_parse_result result =
        document_.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) {
      const std::string_view before = bytes.substr(0, result.offset);
      reject(fmt::format("line {} is not well-formed XML ({})", std::ranges::count(before, '\n') + 1,
                         result.description()));
    }
  }

  void read_layout(pugi::xml_node root) {
    if (has_value(root, "byte_order", "BigEndian")) {
      layout_.byte_order = Encoding::big_endian;
    }
    layout_.header_type = scalar_type(root.attribute("header_type").as_string("UInt32"));
    layout_.compressor = root.attribute("compressor").value();
  }

  void read_piece(pugi::xml_node piece, CellSoup& soup) const {
    const std::size_t point_count = read_count(piece, "NumberOfPoints", max_vertices, "vertices");
    const std::size_t cell_count = read_count(piece, "NumberOfCells", max_cells, "cells");
    if (cell_count == 0) {
      return;
    }
    const pugi::xml_node points = piece.child("Points").child("DataArray");
    if (points.attribute("NumberOfComponents").as_int() != 3) {
      reject("it has no points of three coordinates");
    }
    const auto earlier_points = static_cast<double>(soup.points().size());
    soup.add_points(read_array(points, 3 * point_count));

    VtkCells cells;
    cells.types = read_array(find_cell_array(piece, "types"), cell_count);
    cells.ends = read_array(find_cell_array(piece, "offsets"), cell_count);
    cells.nodes = read_array(find_cell_array(piece, "connectivity"),
                             checked_count(cells.ends.back(), max_array_values, "values in an array"));
    for (double& node : cells.nodes) {
      if (node < 0 || node >= static_cast<double>(point_count)) {
        reject(fmt::format("a cell names vertex {}, but its piece has {}", node, point_count));
      }
      node += earlier_points;
    }
    add_vtk_cells(cells, soup);
  }

  std::vector<double> read_array(pugi::xml_node array, std::size_t count) const {
    if (has_value(array, "format", "binary")) {
      return read_binary_array(array, {text_of(array)}, count);
    }
    if (has_value(array, "format", "appended")) {
      const std::size_t offset = read_count(array, "offset", max_file_bytes, "bytes before an array");
      const std::string_view bytes = appended_.bytes.substr(std::min(offset, appended_.bytes.size()));
      return read_binary_array(array, {bytes, appended_.base64}, count);
    }
    return parse_text_array(text_of(array), count);
  }

  std::vector<double> read_binary_array(pugi::xml_node array, const StoredArray& stored,
                                        std::size_t count) const {
    if (!layout_.compressor.empty() && !same_word(layout_.compressor, "vtkZLibDataCompressor")) {
      reject("it is compressed with " + quote(layout_.compressor),
             "Save it with zlib, or without compression");
    }
    const ScalarType type = scalar_type(array.attribute("type").value());
    const std::string content = unpack_vtu_array(stored, layout_, count * type.size);
    return Scanner(content).scalars(count, type, layout_.byte_order);
  }

  pugi::xml_document document_;
  pugi::xml_node grid_;
  StoredArray appended_;
  VtuBinaryLayout layout_;
};

}  // namespace

CellSoup parse_vtu(std::string_view bytes) {
  return VtuParser(bytes).parse();
}

}  // namespace limber::mesh_io
