#include "vision/recordings/images/image_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/exif.hpp"
#include "vision/recordings/images/tiff_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_image_mib = 128;

int webp_orientation(std::string_view bytes) try {
  for (ByteReader chunks(bytes.substr(12)); !chunks.empty();) {
    const std::string_view name = chunks.take(4);
    const std::string_view body = chunks.sized();
    if (name == "EXIF") {
      return exif_orientation(body);
    }
    chunks.take(body.size() % 2);
  }
  return 1;
} catch (const Malformed&) {
  return 1;
}

}  // namespace

cv::Mat StoredImage::colors() const {
  cv::Mat result = pixels;
  if (pixels.depth() == CV_8S || pixels.depth() == CV_16S) {
    const bool is_wide = pixels.depth() == CV_16S;
    pixels.convertTo(result, is_wide ? CV_16U : CV_8U, 1, is_wide ? 32768 : 128);
  }
  if (palette.empty()) {
    return is_inverted && result.depth() <= CV_16U ? cv::Mat(~result) : result;
  }
  cv::merge(std::vector(4, pixels), result);
  cv::LUT(result, palette, result);
  if (std::ranges::all_of(palette, [](const cv::Vec4b& color) { return color[3] == 255; })) {
    cv::cvtColor(result, result, cv::COLOR_BGRA2BGR);
  }
  return result;
}

StoredImage StoredImage::upright() const {
  return {turned_upright(pixels, orientation), palette, is_inverted, 1, has_more_pages};
}

StoredImage read_stored_image(const fs::path& file) {
  const std::string bytes = read_bytes(file, max_image_mib);
  if ((bytes.starts_with("II") || bytes.starts_with("MM")) && fs::is_regular_file(file)) {
    TiffFile tiff(file);
    tiff.require_length(bytes.size());  // OpenCV would print its complaints.
    if (tiff.has_usual_bits()) {
      StoredImage image = tiff.image();
      image.has_more_pages = tiff.turn_page();
      return image;
    }
  }
  return decode_image(file, bytes);
}

StoredImage read_image(const fs::path& file) {
  return read_stored_image(file).upright();
}

StoredImage decode_image(const fs::path& file, std::string_view bytes) {
  if (bytes.empty()) {
    reject_damaged_image(file, "the file is empty");
  }
  if (bytes.starts_with("\x89PNG")) {
    return decode_png(file, bytes);
  }
  if (bytes.starts_with("\xFF\xD8")) {
    return decode_jpeg(file, bytes);
  }
  StoredImage image{decode_with_opencv(file, bytes)};
  image.orientation = bytes.starts_with("RIFF") ? webp_orientation(bytes) : 1;
  return image;
}

cv::Mat read_color(const fs::path& file) {
  return color_of(read_image(file), file);
}

cv::Mat color_of(const StoredImage& image, const fs::path& file) {
  cv::Mat color = image.colors();
  if ((color.depth() != CV_8U && color.depth() != CV_16U) || color.channels() == 2) {
    reject(file,
           fmt::format(
               "has {} channel(s) of {} bits. Save it as grey or RGB, with whole numbers of 8 or 16 bits.",
               color.channels(), 8 * color.elemSize1()));
  }
  if (color.channels() == 4) {
    cv::cvtColor(color, color, cv::COLOR_BGRA2BGR);
  }
  return color;
}

cv::Mat read_depth(const fs::path& file) {
  cv::Mat depth = read_stored_image(file).pixels;
  if (depth.depth() > CV_16U && depth.depth() != CV_32F) {
    depth.convertTo(depth, depth.depth() == CV_64F ? CV_32F : CV_16U);
  }
  if (depth.type() != CV_16UC1 && depth.type() != CV_32FC1) {
    reject(file,
           fmt::format("this picture has {} channel(s) of {} bits, so it is a view of depth at best. Save "
                       "depth as 16-bit grey PNG, or as 32-bit float TIFF in metres.",
                       depth.channels(), 8 * depth.elemSize1()));
  }
  return depth;
}

void write_image(const fs::path& file, const cv::Mat& image) {
  // By way of memory, since cv::imwrite misses a full disk.
  const std::string ending = lower_case(file.extension().string());
  write_bytes(file, ending == ".png" ? encode_png(image) : encode_with_opencv(ending, image));
}

bool is_image_name(const fs::path& name) {
  constexpr std::array endings{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp"};
  return !name.native().starts_with('.') &&
         std::ranges::find(endings, lower_case(name.extension().string())) != endings.end();
}

bool is_tiff_name(const fs::path& name) {
  return lower_case(name.extension().string()).starts_with(".tif");
}

std::vector<std::string> list_folder(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) {
    reject(folder, fmt::format("cannot be read as a folder ({}). Check the path.", error.message()));
  }
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : entries) {
    if (const fs::path name = entry.path().filename(); !name.native().starts_with('.')) {
      names.push_back(name.string());
    }
  }
  std::ranges::sort(names, naturally_less);
  return names;
}

std::vector<std::string> list_images(const fs::path& folder) {
  std::vector<std::string> names = list_folder(folder);
  std::erase_if(names, [](const std::string& name) { return !is_image_name(name); });
  return names;
}

std::string size_text(cv::Size size) {
  return fmt::format("{}x{}", size.width, size.height);
}

void check_image_size(const fs::path& file, cv::Size size) {
  if (std::max(size.width, size.height) > max_side_px || size.area() > max_megapixels * 1'000'000) {
    reject(file, fmt::format("{} is over the limit of {} megapixels and {} pixels a side. Scale it down.",
                             size_text(size), max_megapixels, max_side_px));
  }
}

void reject_damaged_image(const fs::path& file, std::string_view cause) {
  throw DamagedImage(fmt::format("{}: cannot be read as a picture: {}. Replace it with a sound copy.",
                                 file.string(), cause));
}

}  // namespace limber::recordings
