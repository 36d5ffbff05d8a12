#include "vision/recordings/binary/depth_codecs.hpp"

#include <vector>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/binary/pixels.hpp"

namespace limber::recordings {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint8_t;

/// Numbers in groups of three bits, the lowest first, each in a nibble whose top bit says that more follow.
class NibbleReader {
 public:
  explicit NibbleReader(ByteReader words) : words_(words) {}

  uint32_t number() {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 3) {
      if (nibbles_left_ == 0) {
        word_ = words_.read<uint32_t>();
        nibbles_left_ = 8;
      }
      const uint32_t nibble = word_ >> (4 * --nibbles_left_);
      value |= (nibble & 7U) << shift;
      if ((nibble & 8U) == 0) {
        return value;
      }
    }
    throw Malformed("a number in RVL depth is too long");
  }

 private:
  ByteReader words_;
  uint32_t word_ = 0;
  unsigned nibbles_left_ = 0;
};

}  // namespace

cv::Mat1w decode_rvl(std::string_view bytes) {
  ByteReader reader(bytes);
  const auto width = reader.read<uint32_t>();
  cv::Mat1w depth(checked_size(width, reader.read<uint32_t>()), 0);
  NibbleReader numbers(reader);
  uint32_t value = 0;
  for (std::uint64_t filled = 0; filled < depth.total();) {
    filled += numbers.number();
    const std::uint64_t end = filled + numbers.number();
    if (end > depth.total()) {
      throw Malformed("RVL depth has more pixels than it says");
    }
    for (; filled < end; ++filled) {
      const uint32_t folded = numbers.number();
      value += (folded & 1U) != 0 ? ~(folded >> 1U) : folded >> 1U;
      depth[0][filled] = static_cast<uint16_t>(value);
    }
  }
  return depth;
}

/// After the first value, a byte holds two small differences of a nibble each, or a count of repeated pairs.
/// The nibble 15 says that a larger difference or a whole value follows, and 13 stands for nothing.
cv::Mat1w decode_16z(std::string_view bytes, cv::Size size, bool has_table) {
  constexpr int first_repeat_code = 0xE0;
  constexpr int escape = 15;
  constexpr int padding = 13;
  ByteReader reader(bytes);
  std::vector<uint16_t> table(has_table ? reader.read<uint16_t>() : 0);
  std::ranges::generate(table, [&] { return reader.read<uint16_t>(); });

  cv::Mat1w depth(size);
  std::size_t filled = 0;
  uint16_t value = 0;
  const auto put = [&](int next) {
    value = static_cast<uint16_t>(next);
    if (filled == depth.total() || (has_table && value >= table.size())) {
      throw Malformed("its compressed depth is damaged");
    }
    depth[0][filled++] = has_table ? table[value] : value;
  };
  put(reader.read<uint16_t>());
  while (filled < depth.total()) {
    const int code = reader.read<uint8_t>();
    const int low = code % 16;
    if (code >= first_repeat_code && code != 0xFF) {
      for (int left = 2 * (code - first_repeat_code); left > 0; --left) {
        put(value);
      }
      continue;
    }
    if (code != 0xFF) {
      put(value + 6 - code / 16);
    }
    if (low == escape) {
      const int large = reader.read<uint8_t>();
      put(large >= 128 ? value + 192 - large : 256 * large + reader.read<uint8_t>());
    } else if (low != padding) {
      put(value + 6 - low);
    }
  }
  return depth;
}

}  // namespace limber::recordings
