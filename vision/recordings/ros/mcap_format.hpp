#pragma once

#include <cstdint>
#include <string_view>

// What the reader and the writer of MCAP share.
namespace limber::recordings::ros {

inline constexpr std::string_view mcap_signature = "\x89MCAP0\r\n";
inline constexpr std::uint64_t record_head_bytes = 9;
inline constexpr std::uint64_t footer_body_bytes = 20;
inline constexpr std::string_view cdr_encoding = "cdr";

enum class McapOp : std::uint8_t {
  none = 0,
  header = 1,
  footer = 2,
  schema = 3,
  channel = 4,
  message = 5,
  chunk = 6,
  message_index = 7,
  chunk_index = 8,
  statistics = 11,
  summary_offset = 14,
  data_end = 15,
};

}  // namespace limber::recordings::ros
