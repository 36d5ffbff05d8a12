#include "shapes/io/vtu_binary.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <vector>

#include "shapes/io/base64.hpp"
#include "shapes/io/checks.hpp"
#include "shapes/io/scanner.hpp"

namespace limber::mesh_io {
namespace {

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

}  // namespace

std::string unpack_vtu_array(const StoredArray& stored, const VtuBinaryLayout& layout, std::size_t size) {
  if (layout.compressed) {
    return inflate_blocks(stored, layout, size);
  }
  check_size(read_header(stored, layout, 1)[0], size);
  return slice(stored, layout.header_type.size, size);
}

}  // namespace limber::mesh_io
