#include <png.h>

#include <bit>
#include <cstring>

#include "vision/recordings/images/exif.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {
namespace {

/// Owns libpng's state, and turns its errors into exceptions.
class PngDecoder {
 public:
  PngDecoder(const std::filesystem::path& file, std::string_view bytes)
      : file_(file),
        unread_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, supply);
  }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  StoredImage decode() {
    png_read_info(png_, info_);
    const cv::Size size(static_cast<int>(png_get_image_width(png_, info_)),
                        static_cast<int>(png_get_image_height(png_, info_)));
    check_image_size(file_, size);
    const int passes = ask_for_opencv_layout();
    const int depth = png_get_bit_depth(png_, info_) == 16 ? CV_16U : CV_8U;
    cv::Mat pixels(size, CV_MAKETYPE(depth, png_get_channels(png_, info_)));
    for (int row = 0; row < passes * size.height; ++row) {
      png_read_row(png_, pixels.ptr(row % size.height), nullptr);
    }
    return {.pixels = pixels, .palette = palette(), .orientation = orientation()};
  }

 private:
  [[noreturn]] static void fail(png_structp png, png_const_charp cause) {
    reject_damaged_image(static_cast<const PngDecoder*>(png_get_error_ptr(png))->file_, cause);
  }

  static void supply(png_structp png, png_bytep destination, std::size_t count) {
    std::string_view& unread = static_cast<PngDecoder*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) {
      fail(png, "it is cut short");
    }
    std::memcpy(destination, unread.data(), count);
    unread.remove_prefix(count);
  }

  /// Returns the number of passes over the rows.
  int ask_for_opencv_layout() {
    const int type = png_get_color_type(png_, info_);
    if (type == PNG_COLOR_TYPE_GRAY && png_get_bit_depth(png_, info_) == 1) {
      png_set_expand_gray_1_2_4_to_8(png_);
    } else if (type == PNG_COLOR_TYPE_GRAY_ALPHA) {
      png_set_gray_to_rgb(png_);
    }
    png_set_packing(png_);
    png_set_bgr(png_);
    if constexpr (std::endian::native == std::endian::little) {
      png_set_swap(png_);
    }
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    return passes;
  }

  [[nodiscard]] int orientation() const {
    png_uint_32 count = 0;
    png_bytep tags = nullptr;
    return png_get_eXIf_1(png_, info_, &count, &tags) == 0
               ? 1
               : exif_orientation({reinterpret_cast<const char*>(tags), count});
  }

  [[nodiscard]] cv::Mat4b palette() const {
    png_colorp colors = nullptr;
    int count = 0;
    if (png_get_color_type(png_, info_) != PNG_COLOR_TYPE_PALETTE ||
        png_get_PLTE(png_, info_, &colors, &count) == 0) {
      return {};
    }
    png_bytep opacities = nullptr;
    int opacity_count = 0;
    png_get_tRNS(png_, info_, &opacities, &opacity_count, nullptr);
    cv::Mat4b table(1, 256, cv::Vec4b(0, 0, 0, 255));
    for (int index = 0; index < count; ++index) {
      table(index) = {colors[index].blue, colors[index].green, colors[index].red,
                      index < opacity_count ? opacities[index] : uchar{255}};
    }
    return table;
  }

  const std::filesystem::path& file_;
  std::string_view unread_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

StoredImage decode_png(const std::filesystem::path& file, std::string_view bytes) {
  return PngDecoder(file, bytes).decode();
}

}  // namespace limber::recordings
