#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <limber/error.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/sources.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// Bytes that every file of a format has at a fixed place.
struct Signature {
  std::size_t place;
  std::string_view bytes;
};

constexpr std::array<Signature, 4> stack_signatures{
    {{0, "II*\0"sv}, {0, "MM\0*"sv}, {0, "II+\0"sv}, {0, "MM\0+"sv}}};

/// FFmpeg would also play a text file, and fetch whatever a playlist names.
constexpr std::array<Signature, 9> film_signatures{{{4, "ftyp"},
                                                    {4, "moov"},
                                                    {4, "mdat"},
                                                    {4, "wide"},
                                                    {8, "AVI "},
                                                    {0, "\x1A\x45\xDF\xA3"},  // Matroska and WebM
                                                    {0, "\0\0\1\xBA"sv},      // MPEG
                                                    {0, "\x30\x26\xB2\x75"},  // WMV
                                                    {0, "GIF8"}}};

void require_positive(double value, std::string_view what) {
  if (!std::isfinite(value) || value <= 0) {
    throw InputError(fmt::format("{} is {}. Give a positive number.", what, value));
  }
}

[[noreturn]] void reject_recording(const fs::path& path, std::string_view cause) {
  reject(path, fmt::format("cannot be opened as a recording ({}). Name an MP4, MOV, AVI or MKV film, a TIFF "
                           "stack, a folder of pictures, or a folder with color/, depth/ and camera.yaml.",
                           cause));
}

}  // namespace

std::unique_ptr<FrameSource> open_recording(const fs::path& path, const RecordingOptions& options) {
  require_positive(options.fps.value_or(usual_fps), "the frame rate");
  require_positive(options.depth_counts_per_m, "the depth scale");
  std::error_code error;
  if (fs::is_directory(path, error)) {
    return open_folder(path, options);
  }
  if (error || !fs::is_regular_file(path)) {
    reject_recording(path, error ? error.message() : "it is neither a file nor a folder");
  }
  std::string head(16, ' ');
  std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    reject_recording(path, "it may not be read");
  }
  stream.read(head.data(), static_cast<std::streamsize>(head.size()));
  const auto matches = [&](const Signature& signature) {
    return std::string_view(head).substr(signature.place).starts_with(signature.bytes);
  };
  if (std::ranges::any_of(stack_signatures, matches)) {
    return open_stack(path, options);
  }
  if (std::ranges::any_of(film_signatures, matches)) {
    return open_film(path, options);
  }
  reject_recording(path, "it is a file of another kind");
}

}  // namespace limber
