#include "vision/recordings/images/tiff_file.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "vision/recordings/files.hpp"

namespace limber::recordings {
namespace {

int note_tiff_error(TIFF* /*file*/, void* error, const char* /*module*/, const char* format, va_list values) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  *static_cast<std::string*>(error) = text.data();
  return 1;
}

int ignore_tiff_warning(TIFF* /*file*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
                        va_list /*values*/) {
  return 1;
}

TIFF* open_tiff(const std::filesystem::path& file, std::string& error, const char* mode) {
  constexpr tmsize_t most_bytes_at_once = 256 << 20;
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), most_bytes_at_once);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_tiff_error, &error);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_tiff_warning, nullptr);
  return TIFFOpenExt(file.c_str(), mode, options.get());
}

/// The value of a tag, or its default, or 0. `Value` must be the type that libtiff has for it.
template <typename Value>
int tag_value(TIFF* file, std::uint32_t tag) {
  constexpr std::uint32_t beyond_any_limit = 1U << 30U;
  Value value = 0;
  TIFFGetFieldDefaulted(file, tag, &value);
  return static_cast<int>(std::min<std::uint32_t>(value, beyond_any_limit));
}

/// OpenCV's type for a page's samples, or -1 if it has none.
int sample_depth(TIFF* page) {
  const int bits = tag_value<std::uint16_t>(page, TIFFTAG_BITSPERSAMPLE);
  const int format = tag_value<std::uint16_t>(page, TIFFTAG_SAMPLEFORMAT);
  if (format == SAMPLEFORMAT_IEEEFP) {
    return bits == 32 ? CV_32F : bits == 64 ? CV_64F : -1;
  }
  const int sign = format == SAMPLEFORMAT_INT ? 1 : 0;
  return bits == 8                   ? CV_8U + sign
         : bits == 16                ? CV_16U + sign
         : bits == 32                ? CV_32S
         : bits > 0 && 8 % bits == 0 ? CV_8U
                                     : -1;
}

/// Rows of samples that have less than a byte each, with one to a byte.
cv::Mat1b spread_bits(const cv::Mat1b& packed, int width, int bits) {
  cv::Mat1b samples(packed.rows, width);
  for (int v = 0; v < samples.rows; ++v) {
    for (int u = 0; u < width; ++u) {
      samples(v, u) = packed(v, u * bits / 8) >> (8 - bits - u * bits % 8) & ((1 << bits) - 1);
    }
  }
  return samples;
}

}  // namespace

TiffFile::TiffFile(std::filesystem::path file)
    : file_(std::move(file)),
      tiff_(open_tiff(file_, error_, "rm"), TIFFClose) {  // Mapped, every page would stay resident.
  if (!tiff_) {
    fail();
  }
}

bool TiffFile::turn_page() {
  ++page_;
  do {
    if (TIFFLastDirectory(tiff_.get()) != 0) {
      return false;
    }
    if (TIFFReadDirectory(tiff_.get()) == 0) {
      fail();
    }
  } while ((tag_value<std::uint32_t>(tiff_.get(), TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0);
  return true;
}

std::uint64_t TiffFile::offset() const {
  return TIFFCurrentDirOffset(tiff_.get());
}

void TiffFile::go_to(std::size_t page, std::uint64_t offset) {
  page_ = page;
  if (offset != this->offset() && TIFFSetSubDirectory(tiff_.get(), offset) == 0) {
    fail();
  }
}

bool TiffFile::has_usual_bits() const {
  return sample_depth(tiff_.get()) >= 0;
}

StoredImage TiffFile::image() {
  TIFF* const page = tiff_.get();
  const cv::Size size(tag_value<std::uint32_t>(page, TIFFTAG_IMAGEWIDTH),
                      tag_value<std::uint32_t>(page, TIFFTAG_IMAGELENGTH));
  check_image_size(file_, size);
  const int bits = tag_value<std::uint16_t>(page, TIFFTAG_BITSPERSAMPLE);
  const int channels = tag_value<std::uint16_t>(page, TIFFTAG_SAMPLESPERPIXEL);
  const int meaning = tag_value<std::uint16_t>(page, TIFFTAG_PHOTOMETRIC);
  const int orientation = std::clamp(tag_value<std::uint16_t>(page, TIFFTAG_ORIENTATION), 1, 8);
  if (!has_usual_bits() || channels > 4) {
    reject(
        file_,
        fmt::format(
            "page {} has {} channel(s) of {} bits. Save it as grey or RGB with 8- or 16-bit whole numbers.",
            page_, channels, bits));
  }
  if (meaning > PHOTOMETRIC_PALETTE || (bits < 8 && channels > 1)) {
    return {.pixels = rendered(size, orientation), .orientation = orientation};
  }

  cv::Mat pixels = stored_samples(size, sample_depth(page), channels);
  const bool has_palette = meaning == PHOTOMETRIC_PALETTE && pixels.type() == CV_8UC1;
  if (bits < 8 && !has_palette) {
    pixels *= 255.0 / ((1 << bits) - 1);
  } else if (channels == 2) {
    cv::extractChannel(pixels, pixels, 0);  // The other is opacity.
  } else if (channels > 2) {
    cv::Mat swapped(size, pixels.type());
    cv::mixChannels(pixels, swapped, std::array{0, 2, 1, 1, 2, 0, 3, 3}.data(), channels);
    pixels = swapped;
  }
  return {pixels, has_palette ? palette() : cv::Mat4b(), meaning == PHOTOMETRIC_MINISWHITE, orientation};
}

cv::Vec2d TiffFile::resolution() const {
  float across = 0;
  float down = 0;
  TIFFGetField(tiff_.get(), TIFFTAG_XRESOLUTION, &across);
  TIFFGetField(tiff_.get(), TIFFTAG_YRESOLUTION, &down);
  return std::isnormal(across) && std::isnormal(down) ? cv::Vec2d(across, down) : cv::Vec2d();
}

cv::Mat4b TiffFile::palette() const {
  std::uint16_t* red = nullptr;
  std::uint16_t* green = nullptr;
  std::uint16_t* blue = nullptr;
  if (TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0) {
    fail();
  }
  cv::Mat4w colors(1, 256, cv::Vec4w(0, 0, 0, UINT16_MAX));
  for (int index = 0; index < 1 << tag_value<std::uint16_t>(tiff_.get(), TIFFTAG_BITSPERSAMPLE); ++index) {
    colors(index) = {blue[index], green[index], red[index], UINT16_MAX};
  }
  // Some writers put 8-bit colours into the 16 bits.
  const bool is_narrow = std::ranges::all_of(
      colors, [](const cv::Vec4w& color) { return (color[0] | color[1] | color[2]) < 256; });
  cv::Mat4b table;
  colors.convertTo(table, CV_8U, is_narrow ? 1 : 1.0 / 256, is_narrow ? 0 : -0.498);  // The high byte.
  return table;
}

void TiffFile::require_length(std::size_t file_bytes) const {
  TIFF* const page = tiff_.get();
  const std::uint32_t blocks = TIFFIsTiled(page) != 0 ? TIFFNumberOfTiles(page) : TIFFNumberOfStrips(page);
  for (std::uint32_t block = 0; block < blocks; ++block) {
    if (TIFFGetStrileOffset(page, block) + TIFFGetStrileByteCount(page, block) > file_bytes) {
      fail();
    }
  }
}

std::string TiffFile::description() const {
  const char* text = nullptr;
  return TIFFGetField(tiff_.get(), TIFFTAG_IMAGEDESCRIPTION, &text) != 0 && text != nullptr ? text : "";
}

cv::Mat TiffFile::stored_samples(cv::Size size, int depth, int channels) {
  if (tag_value<std::uint16_t>(tiff_.get(), TIFFTAG_PLANARCONFIG) != PLANARCONFIG_SEPARATE) {
    return stored_plane(size, CV_MAKETYPE(depth, channels), 0);
  }
  std::vector<cv::Mat> planes(channels);
  for (int plane = 0; plane < channels; ++plane) {
    planes[plane] = stored_plane(size, depth, plane);
  }
  cv::Mat samples;
  cv::merge(planes, samples);
  return samples;
}

/// A plane is stored in blocks: tiles, or strips of whole rows.
cv::Mat TiffFile::stored_plane(cv::Size size, int type, int plane) {
  TIFF* const page = tiff_.get();
  const bool is_tiled = TIFFIsTiled(page) != 0;
  const cv::Size step =
      is_tiled
          ? cv::Size(tag_value<std::uint32_t>(page, TIFFTAG_TILEWIDTH),
                     tag_value<std::uint32_t>(page, TIFFTAG_TILELENGTH))
          : cv::Size(size.width, std::min(size.height, tag_value<std::uint32_t>(page, TIFFTAG_ROWSPERSTRIP)));
  check_image_size(file_, step);
  if (step.empty()) {
    fail();
  }
  cv::Mat pixels(size, type);
  const int bits = tag_value<std::uint16_t>(page, TIFFTAG_BITSPERSAMPLE);
  cv::Mat block(step.height, bits < 8 ? (step.width * bits + 7) / 8 : step.width, type);
  for (int v = 0; v < size.height; v += step.height) {
    for (int u = 0; u < size.width; u += step.width) {
      const cv::Rect part = cv::Rect({u, v}, step) & cv::Rect({}, size);
      const auto bytes = static_cast<tmsize_t>(block.step * part.height);
      if (bytes != (is_tiled
                        ? TIFFReadEncodedTile(page, TIFFComputeTile(page, u, v, 0, plane), block.data, bytes)
                        : TIFFReadEncodedStrip(page, TIFFComputeStrip(page, v, plane), block.data, bytes))) {
        fail();
      }
      (bits < 8 ? spread_bits(block, step.width, bits) : block)(cv::Rect({}, part.size()))
          .copyTo(pixels(part));
    }
  }
  return pixels;
}

/// For other colour spaces, which libtiff turns into 8-bit RGBA. Asked for the page's own orientation, it
/// leaves the rows as stored.
cv::Mat TiffFile::rendered(cv::Size size, int orientation) {
  cv::Mat pixels(size, CV_8UC4);
  if (TIFFReadRGBAImageOriented(tiff_.get(), size.width, size.height, pixels.ptr<std::uint32_t>(),
                                orientation, 1) == 0) {
    fail();
  }
  cv::cvtColor(pixels, pixels, cv::COLOR_RGBA2BGR);
  return pixels;
}

void TiffFile::fail() const {
  throw DamagedImage(fmt::format("{}: page {} cannot be read ({}). Replace the file with a sound copy.",
                                 file_.string(), page_, error_.empty() ? "it is cut short" : error_));
}

TiffPages::TiffPages(const std::filesystem::path& file) : file_(file) {
  TiffFile tiff(file);
  try {
    for (bool has_more = true; has_more; has_more = tiff.turn_page()) {
      offsets_.push_back(tiff.offset());
    }
  } catch (const InputError&) {
    count_ = 1;
  }
  count_ += offsets_.size();
  tiff_.emplace(file);
}

TiffFile& TiffPages::at(std::size_t page) {
  const std::size_t sound = std::min(page, offsets_.size() - 1);
  tiff_->go_to(sound, offsets_[sound]);
  if (sound < page && !tiff_->turn_page()) {
    throw DamagedImage(
        fmt::format("{}: has no page {}. Replace the file with a sound copy.", file_.string(), page));
  }
  return *tiff_;
}

TiffWriter::TiffWriter(std::filesystem::path file)
    : file_(std::move(file)), tiff_(open_tiff(file_, error_, "w"), TIFFClose) {
  require(tiff_ != nullptr);
}

void TiffWriter::add(const cv::Mat1w& page) {
  for (const auto& [tag, value] : {std::pair(TIFFTAG_IMAGEWIDTH, page.cols),
                                   {TIFFTAG_IMAGELENGTH, page.rows},
                                   {TIFFTAG_ROWSPERSTRIP, page.rows},
                                   {TIFFTAG_BITSPERSAMPLE, 16},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                                   {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
                                   {TIFFTAG_ZIPQUALITY, 1}}) {
    TIFFSetField(tiff_.get(), tag, value);
  }
  require(TIFFWriteEncodedStrip(tiff_.get(), 0, page.data,
                                static_cast<tmsize_t>(page.total() * page.elemSize())) >= 0 &&
          TIFFWriteDirectory(tiff_.get()) != 0);
}

void TiffWriter::close(const std::string& description, double resolution) {
  tiff_.reset();
  tiff_.reset(open_tiff(file_, error_, "r+"));
  require(tiff_ != nullptr);
  TIFFSetField(tiff_.get(), TIFFTAG_IMAGEDESCRIPTION, description.c_str());
  TIFFSetField(tiff_.get(), TIFFTAG_XRESOLUTION, resolution);
  TIFFSetField(tiff_.get(), TIFFTAG_YRESOLUTION, resolution);
  TIFFSetField(tiff_.get(), TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
  require(TIFFRewriteDirectory(tiff_.get()) != 0);
  tiff_.reset();
}

void TiffWriter::require(bool is_done) const {
  if (!is_done) {
    throw std::runtime_error(fmt::format("{}: cannot be written ({})", file_.string(), error_));
  }
}

}  // namespace limber::recordings
