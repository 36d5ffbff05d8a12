#include <png.h>
#include <zlib.h>

#include <bit>
#include <cstdio>
#include <memory>

// libjpeg's header needs <cstdio> before it.
#include <jpeglib.h>

#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {

std::string encode_png(const cv::Mat& image) {
  if (image.empty() || (image.depth() != CV_8U && image.depth() != CV_16U) || image.channels() == 2) {
    throw InputError("a PNG image must be grey or colour, with 8 or 16 bits: convert it first");
  }
  const auto fail = [](png_structp /*png*/, png_const_charp cause) { throw std::runtime_error(cause); };
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
  png_infop info = png_create_info_struct(png);
  const std::shared_ptr<void> owner(nullptr,
                                    [&](void* /*nothing*/) { png_destroy_write_struct(&png, &info); });
  std::string bytes;
  const auto append = [](png_structp from, png_bytep data, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<const char*>(data), count);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp /*png*/) {});
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_level(png, Z_BEST_SPEED);
  png_set_compression_strategy(png, Z_RLE);
  const int kind = image.channels() == 1   ? PNG_COLOR_TYPE_GRAY
                   : image.channels() == 3 ? PNG_COLOR_TYPE_RGB
                                           : PNG_COLOR_TYPE_RGBA;
  png_set_IHDR(png, info, image.cols, image.rows, image.depth() == CV_8U ? 8 : 16, kind, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  png_set_bgr(png);
  if (std::endian::native == std::endian::little) {
    png_set_swap(png);
  }
  for (int row = 0; row < image.rows; ++row) {
    png_write_row(png, image.ptr(row));
  }
  png_write_end(png, nullptr);
  return bytes;
}

std::string encode_jpeg(const cv::Mat3b& image, int quality) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{};
  encoder.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr /*encoder*/) {
    throw std::runtime_error("an image cannot be encoded as JPEG");
  };
  jpeg_create_compress(&encoder);
  const std::unique_ptr<jpeg_compress_struct, decltype(&jpeg_destroy_compress)> owner(&encoder,
                                                                                      jpeg_destroy_compress);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&encoder, &data, &size);
  encoder.image_width = image.cols;
  encoder.image_height = image.rows;
  encoder.input_components = 3;
  encoder.in_color_space = JCS_EXT_BGR;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, quality, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  cv::Mat rows = image;  // libjpeg only reads them, but does not say so.
  for (int row = 0; row < image.rows; ++row) {
    JSAMPROW samples = rows.ptr(row);
    jpeg_write_scanlines(&encoder, &samples, 1);
  }
  jpeg_finish_compress(&encoder);
  const std::unique_ptr<unsigned char, decltype(&std::free)> bytes(data, std::free);
  return {bytes.get(), bytes.get() + size};
}

}  // namespace limber::recordings
