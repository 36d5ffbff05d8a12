#include "vision/recordings/clouds/cloud_file.hpp"

#include <fmt/core.h>
#include <lzf.h>

#include <cfloat>
#include <utility>

#include "core/decode.hpp"
#include "shapes/io/checks.hpp"
#include "shapes/io/ply.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

using mesh_io::Encoding;
using mesh_io::ScalarType;
using mesh_io::Scanner;

constexpr std::size_t max_cloud_bytes = 1U << 30U;

struct CloudTooLarge {};

std::size_t within_limit(double count, std::size_t limit) {
  if (count > static_cast<double>(limit)) {
    throw CloudTooLarge();
  }
  return mesh_io::checked_count(count, limit, "points or bytes");
}

/// Adds a field after the others.
void add_field(PackedCloud& cloud, std::string_view name, ScalarType type, std::size_t count = 1) {
  const bool is_real = type.kind == ScalarType::Kind::real;
  const int code = is_real ? PackedCloud::float32 + static_cast<int>(type.size == 8)
                           : 2 * static_cast<int>(std::bit_width(type.size)) -
                                 static_cast<int>(type.kind == ScalarType::Kind::signed_integer);
  cloud.fields[replaced(lower_case(name), "diffuse_", "")] = {
      cloud.point_bytes, static_cast<std::uint8_t>(is_real || type.size < 8 ? code : 0)};
  cloud.point_bytes += type.size * count;
}

/// In little-endian order.
void append_scalar(std::string& bytes, double value, ScalarType type) {
  constexpr double largest_whole = 1e18;
  std::uint64_t bits = std::bit_cast<std::uint64_t>(value);
  if (type.kind != ScalarType::Kind::real) {
    bits = std::abs(value) < largest_whole ? static_cast<std::int64_t>(value) : 0;
  } else if (type.size == 4) {
    bits = std::bit_cast<std::uint32_t>(std::abs(value) <= FLT_MAX ? static_cast<float>(value) : NAN);
  }
  for (std::size_t place = 0; place < type.size; ++place) {
    bytes += static_cast<char>(bits >> 8 * place);
  }
}

/// One value too many or too few would shift all that follow.
void require_end_of_row(Scanner& scanner) {
  if (const std::string_view word = scanner.word_on_line(); !word.empty()) {
    scanner.reject_word(word, "the end of a row");
  }
}

struct PcdField {
  ScalarType type;
  std::size_t count = 1;
};

/// The file holds one field after another, compressed by LZF.
std::string interleaved(Scanner& scanner, const std::vector<PcdField>& fields, std::size_t points,
                        std::size_t point_bytes) {
  constexpr std::size_t best_ratio = 100;  // LZF spends three bytes on a run of 264 at most.
  const auto packed_size = static_cast<std::size_t>(scanner.scalar(mesh_io::uint32, Encoding::little_endian));
  const auto size = static_cast<std::size_t>(scanner.scalar(mesh_io::uint32, Encoding::little_endian));
  const std::string_view packed = scanner.bytes(packed_size);
  std::string columns(std::min(points * point_bytes, best_ratio * packed_size), 0);
  if (size != points * point_bytes ||
      (size > 0 && (packed.empty() ||
                    lzf_decompress(packed.data(), packed.size(), columns.data(), columns.size()) != size))) {
    mesh_io::reject("its compressed points are damaged");
  }
  std::string rows(size, 0);
  std::size_t offset = 0;
  for (const auto& [type, count] : fields) {
    const std::size_t width = type.size * count;
    for (std::size_t point = 0; point < points; ++point) {
      columns.copy(&rows[point * point_bytes + offset], width, offset * points + point * width);
    }
    offset += width;
  }
  return rows;
}

Cloud parse_pcd(Scanner& scanner, double units_per_m) {
  constexpr std::size_t most_header_lines = 100;
  std::map<std::string, std::vector<std::string_view>> header;
  while (!header.contains("data")) {
    const std::string key = lower_case(scanner.word());
    if (key.empty() || header.size() > most_header_lines) {
      mesh_io::reject("it has no whole header");
    }
    auto& words = header[key == "columns" ? "fields" : key];
    for (auto word = scanner.word_on_line(); !word.empty(); word = scanner.word_on_line()) {
      words.push_back(word);
    }
    scanner.skip_line();
  }
  const auto number = [&](const char* key, std::size_t index, double otherwise) {
    return index < header[key].size() ? scanner.to_number(header[key][index]) : otherwise;
  };
  PackedCloud packed;
  std::vector<PcdField> fields;
  for (const std::string_view name : header["fields"]) {
    const std::size_t index = fields.size();
    const std::string_view letter = index < header["type"].size() ? header["type"][index] : "F";
    const std::map<std::string_view, std::string_view> kinds{{"F", "float"}, {"I", "int"}, {"U", "uint"}};
    fields.push_back(
        {mesh_io::scalar_type(fmt::format("{}{}", kinds.contains(letter) ? kinds.at(letter) : letter,
                                          8 * number("size", index, 4))),
         within_limit(number("count", index, 1), max_cloud_bytes)});
    add_field(packed, name, fields.back().type, fields.back().count);
  }
  packed.width = within_limit(number("width", 0, number("points", 0, 0)), max_cloud_points);
  packed.height = within_limit(number("height", 0, 1), max_cloud_points);
  const std::size_t points =
      within_limit(static_cast<double>(packed.width * packed.height), max_cloud_points);
  const std::size_t size = within_limit(static_cast<double>(points) * static_cast<double>(packed.point_bytes),
                                        2 * max_cloud_bytes);
  if (number("points", 0, static_cast<double>(points)) != static_cast<double>(points) ||
      packed.point_bytes == 0) {
    mesh_io::reject("its header has no FIELDS, or POINTS that are not WIDTH times HEIGHT");
  }
  std::string rows;
  const std::string form = header["data"].empty() ? "" : lower_case(header["data"].front());
  if (form == "binary_compressed") {
    rows = interleaved(scanner, fields, points, packed.point_bytes);
  } else if (form == "ascii") {
    while (rows.size() < size) {
      for (const auto& [type, count] : fields) {
        for (std::size_t repeat = 0; repeat < count; ++repeat) {
          append_scalar(rows, scanner.scalar(type, Encoding::text), type);
        }
      }
      require_end_of_row(scanner);
    }
  } else if (form != "binary") {
    mesh_io::reject("its DATA are not ascii, binary or binary_compressed");
  }
  packed.bytes = form == "binary" ? scanner.bytes(size) : rows;
  Cloud cloud = unpack_cloud(packed, units_per_m);
  const auto view = [&](std::size_t index) { return number("viewpoint", index, 0); };
  cloud.viewpoint = sensor_pose(Eigen::Vector3d(view(0), view(1), view(2)) / units_per_m,
                                {view(3), view(4), view(5), view(6)});
  return cloud;
}

/// The rows of an organised cloud are in PCL's element `camera`, or in a scanner's `range_grid`.
Cloud parse_ply(Scanner& scanner, double units_per_m) {
  namespace ply = mesh_io::ply;
  ply::Header header = ply::read_header(scanner, std::numeric_limits<std::uint32_t>::max());
  PackedCloud packed;
  packed.height = 1;
  std::string rows;
  std::vector<double> grid;  // The vertex in each of its cells, or -1.
  double width = parse_number(header.notes["num_cols"]).value_or(0);
  for (ply::Element& element : header.elements) {
    const std::string name = lower_case(element.name);
    const bool is_first_vertex = name == "vertex" && packed.fields.empty();
    if (is_first_vertex || name == "range_grid") {
      within_limit(static_cast<double>(element.count), max_cloud_points);
    }
    for (ply::Property& property : element.properties) {
      if (property.name.starts_with("rgb") && property.type.size == 4 && header.encoding != Encoding::text) {
        property.type = mesh_io::uint32;  // As a float its bits may be a NaN, which would not be kept.
      }
      if (is_first_vertex && !property.length_type) {
        add_field(packed, property.name, property.type);
        packed.width = element.count;
      }
    }
    ply::read_rows(scanner, element, header.encoding, [&](const ply::Row& row) {
      if (header.encoding == Encoding::text) {
        require_end_of_row(scanner);
      }
      for (std::size_t column = 0; column < row.size(); ++column) {
        const ply::Property& property = element.properties[column];
        if (name == "range_grid" && column == 0) {
          grid.push_back(row[0].empty() ? -1 : row[0][0]);
        } else if (is_first_vertex && !property.length_type) {
          append_scalar(rows, row[column][0], property.type);
        } else if (name == "camera" && property.name == "viewportx" && !property.length_type) {
          width = row[column][0];
        }
      }
    });
  }
  if (header.encoding != Encoding::text && !scanner.word().empty()) {
    mesh_io::reject("it holds more data than its header declares");
  }
  packed.bytes = rows;
  Cloud cloud = unpack_cloud(packed, units_per_m);
  if (!grid.empty()) {
    const Cloud listed = std::exchange(cloud, {.points = {}, .colors = {}, .width = grid.size()});
    for (const double vertex : grid) {
      const bool is_listed = vertex >= 0 && vertex < static_cast<double>(listed.points.size());
      const auto index = static_cast<std::size_t>(is_listed ? vertex : 0);
      cloud.points.push_back(is_listed ? listed.points[index] : Eigen::Vector3d::Constant(NAN));
      if (!listed.colors.empty()) {
        cloud.colors.push_back(listed.colors[index]);
      }
    }
  }
  if (width >= 1 && width <= static_cast<double>(cloud.width) &&
      cloud.width % static_cast<std::size_t>(width) == 0) {
    cloud.width = static_cast<std::size_t>(width);
  }
  return cloud;
}

}  // namespace

Cloud read_cloud(const std::filesystem::path& file, double units_per_m) {
  InputFile input(file);
  try {
    std::string bytes;
    for (const std::size_t size = within_limit(static_cast<double>(input.size()), max_cloud_bytes);
         bytes.size() < size;) {
      bytes += input.read(bytes.size(), std::min<std::uint64_t>(size - bytes.size(), max_block_bytes));
    }
    if (marked_encoding(bytes) != nullptr) {
      bytes = decode_text(bytes);
    }
    Scanner scanner(bytes);
    return (lower_case(file.extension().string()) == ".ply" ? parse_ply : parse_pcd)(scanner, units_per_m);
  } catch (const CloudTooLarge&) {
    reject(file, fmt::format("is over the limit of {} points or 1 GiB. Crop or thin it.", max_cloud_points));
  } catch (const Malformed& error) {
    throw DamagedImage(fmt::format("{}: cannot be read as a cloud: {}. Replace it with a sound copy.",
                                   file.string(), error.what()));
  } catch (const InputError& error) {
    throw DamagedImage(fmt::format("{}: cannot be read as a cloud: {}", file.string(), error.what()));
  }
}

}  // namespace limber::recordings
