#include "trackers/state/state_bytes.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <bit>

namespace limber::tracking {
namespace {

static_assert(std::endian::native == std::endian::little, "States are little-endian.");

constexpr std::string_view state_magic = "LIMBERST";
constexpr std::uint32_t state_version = 1;

[[noreturn]] void refuse_state(std::string_view cause) {
  throw InputError(
      fmt::format("the saved state is {}: resume from another copy, or start a new tracker", cause));
}

template <typename Number>
void append_number(std::string& bytes, Number number) {
  const auto raw = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  bytes.append(raw.data(), raw.size());
}

std::string_view take_bytes(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) {
    refuse_state("cut off");
  }
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

template <typename Number>
Number take_number(std::string_view& rest) {
  Number number{};
  std::memcpy(&number, take_bytes(rest, sizeof(Number)).data(), sizeof(Number));
  return number;
}

const Bytef* zlib_bytes(std::string_view bytes) {
  return reinterpret_cast<const Bytef*>(bytes.data());
}

Bytef* zlib_buffer(std::string& bytes) {
  return reinterpret_cast<Bytef*>(bytes.data());
}

std::uint32_t checksum_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, zlib_bytes(bytes), bytes.size()));
}

std::string deflated(std::string_view plain) {
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  if (compress2(zlib_buffer(packed), &size, zlib_bytes(plain), plain.size(), Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();  // With room enough, nothing else can fail.
  }
  packed.resize(size);
  return packed;
}

std::string inflated(std::string_view packed, std::uint64_t plain_size) {
  constexpr std::uint64_t best_ratio = 1032;
  if (plain_size / best_ratio > packed.size()) {
    refuse_state("damaged");
  }
  std::string plain(plain_size, '\0');
  uLongf size = plain.size();
  if (uncompress(zlib_buffer(plain), &size, zlib_bytes(packed), packed.size()) != Z_OK ||
      size != plain.size()) {
    refuse_state("damaged");
  }
  return plain;
}

NumberBlock take_block(std::string_view& rest) {
  NumberBlock block;
  block.kind = take_number<char>(rest);
  block.width = take_number<std::uint8_t>(rest);
  double size = block.width;  // No product of three lengths overflows it.
  for (int& length : block.shape) {
    length = take_number<std::int32_t>(rest);
    size *= length;
  }
  if (std::ranges::min(block.shape) < 0 || size > static_cast<double>(rest.size())) {
    refuse_state("damaged");
  }
  block.bytes = take_bytes(rest, static_cast<std::uint64_t>(size));
  return block;
}

}  // namespace

std::string encode_state(const NamedBlocks& blocks) {
  std::string plain;
  for (const auto& [name, block] : blocks) {
    append_number(plain, static_cast<std::uint32_t>(name.size()));
    plain += name;
    append_number(plain, block.kind);
    append_number(plain, block.width);
    for (const std::int32_t length : block.shape) {
      append_number(plain, length);
    }
    plain += block.bytes;
  }
  const std::string packed = deflated(plain);
  std::string state(state_magic);
  append_number(state, state_version);
  append_number<std::uint64_t>(state, plain.size());
  append_number<std::uint64_t>(state, packed.size());
  state += packed;
  append_number(state, checksum_of(state));
  return state;
}

NamedBlocks decode_state(std::string_view state) {
  std::string_view rest = state;
  if (!state_magic.starts_with(state.substr(0, state_magic.size()))) {
    throw InputError("this is no saved state of a tracker: give the bytes that save() returned, unchanged");
  }
  take_bytes(rest, state_magic.size());
  if (const auto version = take_number<std::uint32_t>(rest); version > state_version) {
    throw InputError(fmt::format(
        "the saved state has format {}, and this release reads up to {}: resume it with a newer limber",
        version, state_version));
  }
  const auto plain_size = take_number<std::uint64_t>(rest);
  const std::string_view packed = take_bytes(rest, take_number<std::uint64_t>(rest));
  const std::string_view checked = state.substr(0, state.size() - rest.size());
  if (take_number<std::uint32_t>(rest) != checksum_of(checked) || !rest.empty()) {
    refuse_state("damaged");
  }

  const std::string plain = inflated(packed, plain_size);
  NamedBlocks blocks;
  for (rest = plain; !rest.empty();) {
    const std::string name(take_bytes(rest, take_number<std::uint32_t>(rest)));
    blocks[name] = take_block(rest);
  }
  return blocks;
}

}  // namespace limber::tracking
