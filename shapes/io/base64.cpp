#include "shapes/io/base64.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "shapes/io/checks.hpp"
#include "shapes/io/text.hpp"

namespace limber::mesh_io {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr char padding = '=';

/// The value of each character, or -1.
constexpr auto digits = [] {
  std::array<int, 256> table{};
  table.fill(-1);
  for (int value = 0; const char letter : alphabet) {
    table[letter] = value++;
  }
  return table;
}();

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, padding);
  for (std::size_t in = 0, out = 0; in < bytes.size(); in += 3, out += 4) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - in);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < count; ++i) {
      group |= static_cast<std::uint8_t>(bytes[in + i]) << (16 - 8 * i);
    }
    for (std::size_t i = 0; i <= count; ++i) {
      text[out + i] = alphabet[(group >> (18 - 6 * i)) & 63];
    }
  }
  return text;
}

std::string decode_base64(std::string_view text, std::size_t count) {
  std::string bytes;
  std::uint32_t pending = 0;
  int pending_bits = 0;
  for (std::size_t i = 0; i < text.size() && bytes.size() < count; ++i) {
    if (const int digit = digits[static_cast<std::uint8_t>(text[i])]; digit >= 0) {
      pending = pending << 6 | digit;
      pending_bits += 6;
    } else if (text[i] == padding) {
      pending_bits = 0;
    } else if (!is_space(text[i])) {
      reject("an array is not valid base64");
    }
    if (pending_bits >= 8) {
      pending_bits -= 8;
      bytes.push_back(static_cast<char>(pending >> pending_bits));
    }
  }
  return bytes;
}

}  // namespace limber::mesh_io
