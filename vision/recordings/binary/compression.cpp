#include "vision/recordings/binary/compression.hpp"

#include <bzlib.h>
#include <fmt/core.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include <functional>
#include <memory>
#include <span>

#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

constexpr std::size_t piece_bytes = 1U << 17U;

/// Takes what it can off the front of the input, and returns how much of the output it has filled.
using Decoder = std::function<std::size_t(std::string_view& input, std::span<char> output)>;

void require_sound(bool is_sound, std::string_view method) {
  if (!is_sound) {
    throw Malformed(fmt::format("its {} data is damaged", method));
  }
}

Decoder zstd_decoder() {
  const std::shared_ptr<ZSTD_DCtx> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return [state](std::string_view& input, std::span<char> output) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    require_sound(ZSTD_isError(ZSTD_decompressStream(state.get(), &to, &from)) == 0, "zstd");
    input.remove_prefix(from.pos);
    return to.pos;
  };
}

Decoder lz4_decoder() {
  LZ4F_dctx* created = nullptr;
  require_sound(LZ4F_isError(LZ4F_createDecompressionContext(&created, LZ4F_VERSION)) == 0, "lz4");
  const std::shared_ptr<LZ4F_dctx> state(created, LZ4F_freeDecompressionContext);
  return [state](std::string_view& input, std::span<char> output) {
    std::size_t taken = input.size();
    std::size_t given = output.size();
    require_sound(
        LZ4F_isError(LZ4F_decompress(state.get(), output.data(), &given, input.data(), &taken, nullptr)) == 0,
        "lz4");
    input.remove_prefix(taken);
    return given;
  };
}

Decoder bz2_decoder() {
  const std::shared_ptr<bz_stream> state(new bz_stream(), [](bz_stream* stream) {
    BZ2_bzDecompressEnd(stream);
    delete stream;
  });
  require_sound(BZ2_bzDecompressInit(state.get(), 0, 0) == BZ_OK, "bz2");
  return
      [state, status = int(BZ_OK)](std::string_view& input, std::span<char> output) mutable -> std::size_t {
        if (status == BZ_STREAM_END) {
          return 0;
        }
        state->next_in = const_cast<char*>(input.data());  // It only reads.
        state->avail_in = static_cast<unsigned>(input.size());
        state->next_out = output.data();
        state->avail_out = static_cast<unsigned>(output.size());
        status = BZ2_bzDecompress(state.get());
        require_sound(status == BZ_OK || status == BZ_STREAM_END, "bz2");
        input.remove_prefix(input.size() - state->avail_in);
        return output.size() - state->avail_out;
      };
}

/// A stated size is not trusted with memory, so the output comes piece by piece.
template <typename Sink>
void pump(const Decoder& decode, std::string_view input, Sink sink) {
  std::string piece(piece_bytes, '\0');
  for (bool has_moved = true; has_moved;) {
    const std::size_t before = input.size();
    const std::size_t given = decode(input, piece);
    sink(std::string_view(piece.data(), given));
    has_moved = given > 0 || input.size() < before;
  }
}

}  // namespace

std::string unpacked(std::string_view method, std::string packed) {
  if (method.empty() || method == "none") {
    return packed;
  }
  if (method != "zstd" && method != "lz4" && method != "bz2") {
    throw Malformed(
        fmt::format("it is compressed with \"{:.20}\", not with bz2, lz4 or zstd", printable(method)));
  }
  std::string bytes;
  pump(method == "zstd"  ? zstd_decoder()
       : method == "lz4" ? lz4_decoder()
                         : bz2_decoder(),
       packed, [&](std::string_view piece) {
         require_block_size(bytes.size() + piece.size());
         bytes += piece;
       });
  return bytes;
}

void unpack_zstd_file(const std::filesystem::path& file, std::ostream& out) {
  InputFile input(file);
  const Decoder decode = zstd_decoder();
  for (std::uint64_t place = 0; place < input.size() && out; place += piece_bytes) {
    pump(decode, input.read_some(place, piece_bytes), [&](std::string_view piece) { out << piece; });
  }
}

std::string zstd_packed(std::string_view bytes) {
  constexpr int quickest = 1;
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), quickest);
  if (ZSTD_isError(size) != 0) {
    throw std::bad_alloc();  // With room enough, nothing else can fail.
  }
  packed.resize(size);
  return packed;
}

std::uint32_t crc32_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace limber::recordings
