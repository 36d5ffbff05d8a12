#include "vision/recordings/binary/pixels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

constexpr int as_it_is = -1;

struct PixelEncoding {
  std::string_view name;
  int type;
  int conversion;
};

// OpenCV names a Bayer pattern by its second row.
constexpr std::array<PixelEncoding, 31> pixel_encodings{{
    {"mono8", CV_8UC1, as_it_is},
    {"8uc1", CV_8UC1, as_it_is},
    {"mono16", CV_16UC1, as_it_is},
    {"16uc1", CV_16UC1, as_it_is},
    {"32fc1", CV_32FC1, as_it_is},
    {"64fc1", CV_64FC1, as_it_is},
    {"bgr8", CV_8UC3, as_it_is},
    {"8uc3", CV_8UC3, as_it_is},
    {"bgr16", CV_16UC3, as_it_is},
    {"rgb8", CV_8UC3, cv::COLOR_RGB2BGR},
    {"rgb16", CV_16UC3, cv::COLOR_RGB2BGR},
    {"bgra8", CV_8UC4, cv::COLOR_BGRA2BGR},
    {"8uc4", CV_8UC4, cv::COLOR_BGRA2BGR},
    {"bgra16", CV_16UC4, cv::COLOR_BGRA2BGR},
    {"rgba8", CV_8UC4, cv::COLOR_RGBA2BGR},
    {"rgba16", CV_16UC4, cv::COLOR_RGBA2BGR},
    {"yuv422", CV_8UC2, cv::COLOR_YUV2BGR_UYVY},
    {"uyvy", CV_8UC2, cv::COLOR_YUV2BGR_UYVY},
    {"yuv422_yuy2", CV_8UC2, cv::COLOR_YUV2BGR_YUY2},
    {"yuyv", CV_8UC2, cv::COLOR_YUV2BGR_YUY2},
    {"yuy2", CV_8UC2, cv::COLOR_YUV2BGR_YUY2},
    {"nv12", CV_8UC1, cv::COLOR_YUV2BGR_NV12},
    {"nv21", CV_8UC1, cv::COLOR_YUV2BGR_NV21},
    {"bayer_rggb8", CV_8UC1, cv::COLOR_BayerBG2BGR},
    {"bayer_bggr8", CV_8UC1, cv::COLOR_BayerRG2BGR},
    {"bayer_gbrg8", CV_8UC1, cv::COLOR_BayerGR2BGR},
    {"bayer_grbg8", CV_8UC1, cv::COLOR_BayerGB2BGR},
    {"bayer_rggb16", CV_16UC1, cv::COLOR_BayerBG2BGR},
    {"bayer_bggr16", CV_16UC1, cv::COLOR_BayerRG2BGR},
    {"bayer_gbrg16", CV_16UC1, cv::COLOR_BayerGR2BGR},
    {"bayer_grbg16", CV_16UC1, cv::COLOR_BayerGB2BGR},
}};

void swap_bytes(cv::Mat& pixels) {
  const std::size_t width = pixels.elemSize1();
  for (uchar* value = pixels.data; value != pixels.dataend; value += width) {
    std::reverse(value, value + width);
  }
}

}  // namespace

cv::Size checked_size(std::uint64_t width, std::uint64_t height) {
  if (std::min(width, height) == 0 || std::max(width, height) > max_side_px ||
      width * height > max_megapixels * 1'000'000) {
    throw Malformed(
        fmt::format("a picture of {}x{} is empty, or over the limit of {} megapixels and {} pixels a side",
                    width, height, max_megapixels, max_side_px));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

cv::Mat pixels_of(const RawImage& image) {
  const auto* const encoding =
      std::ranges::find(pixel_encodings, lower_case(image.encoding), &PixelEncoding::name);
  if (encoding == pixel_encodings.end()) {
    throw Malformed(
        fmt::format("the pixel encoding \"{:.40}\" is not one that limber knows", printable(image.encoding)));
  }
  cv::Size size = checked_size(image.width, image.height);
  const bool is_planar = encoding->name.starts_with("nv");
  if ((size.width % 2 != 0 && (is_planar || encoding->type == CV_8UC2)) ||
      (is_planar && size.height % 2 != 0)) {
    throw Malformed("a YUV picture has an odd size");
  }
  size.height += is_planar ? size.height / 2 : 0;
  const std::uint64_t used_bytes = image.width * CV_ELEM_SIZE(encoding->type);
  const std::uint64_t row_bytes = image.row_bytes == 0 ? used_bytes : image.row_bytes;
  if (row_bytes < used_bytes || row_bytes * (size.height - 1) + used_bytes > image.bytes.size()) {
    throw Malformed(
        fmt::format("a picture of {}x{} has only {} bytes", image.width, image.height, image.bytes.size()));
  }
  cv::Mat pixels(size, encoding->type);
  for (int row = 0; row < size.height; ++row) {
    std::memcpy(pixels.ptr(row), &image.bytes[row * row_bytes], used_bytes);
  }
  if (image.order != std::endian::native) {
    swap_bytes(pixels);
  }
  if (encoding->conversion != as_it_is) {
    cv::cvtColor(pixels, pixels, encoding->conversion);
  } else if (pixels.depth() == CV_64F) {
    pixels.convertTo(pixels, CV_32F);
  }
  return pixels;
}

}  // namespace limber::recordings
