#include "vision/recordings/images/image_length.hpp"

#include <cmath>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber {
namespace {

double bmp_bytes(ByteReader reader) {
  constexpr std::uint32_t usual_header_bytes = 40;
  reader.take(2);
  const double stated = reader.read<std::uint32_t>();
  reader.take(4);
  const double offset = reader.read<std::uint32_t>();
  if (reader.read<std::uint32_t>() < usual_header_bytes) {
    return offset;
  }
  const double width = reader.read<std::int32_t>();
  const double height = reader.read<std::int32_t>();
  reader.take(2);
  const double bits = reader.read<std::uint16_t>();
  const auto compression = reader.read<std::uint32_t>();
  const bool has_runs = compression == 1 || compression == 2;
  // Some writers state a wrong length, so it counts only where nothing else tells.
  return has_runs ? stated : offset + std::ceil(width * bits / 32) * 4 * std::abs(height);
}

/// Of binary grey or colour.
double pnm_bytes(std::string_view bytes) {
  constexpr std::string_view blanks = " \t\r\n";
  std::vector<double> numbers;  // The width, the height and the largest value.
  std::size_t at = 2;
  while (numbers.size() < 3) {
    at = bytes.find_first_not_of(blanks, at);
    const bool is_comment = at != std::string_view::npos && bytes[at] == '#';
    const std::size_t end = bytes.find_first_of(is_comment ? "\r\n" : " \t\r\n#", at);
    if (end == std::string_view::npos) {
      return HUGE_VAL;
    }
    if (!is_comment) {
      numbers.push_back(parse_number(bytes.substr(at, end - at)).value_or(HUGE_VAL));
    }
    at = end;
  }
  return static_cast<double>(at + 1) +
         numbers[0] * numbers[1] * (bytes[1] == '6' ? 3 : 1) * (numbers[2] > 255 ? 2 : 1);
}

}  // namespace

bool is_cut_short(std::string_view picture) try {
  const auto size = static_cast<double>(picture.size());
  if (picture.starts_with("BM")) {
    return size < bmp_bytes(ByteReader(picture));
  }
  if (picture.starts_with("P5") || picture.starts_with("P6")) {
    return size < pnm_bytes(picture);
  }
  return picture.starts_with("RIFF") && size < 8.0 + ByteReader(picture.substr(4)).read<std::uint32_t>();
} catch (const Malformed&) {
  return true;
}

}  // namespace limber
