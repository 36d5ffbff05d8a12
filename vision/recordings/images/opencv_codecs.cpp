#include <opencv2/imgcodecs.hpp>

#include "core/entry.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {

cv::Mat decode_with_opencv(const std::filesystem::path& file, std::string_view bytes) {
  cv::Mat pixels;
  try {
    pixels = cv::imdecode({reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())},
                          cv::IMREAD_UNCHANGED);
  } catch (const cv::Exception& error) {
    reject_damaged_image(file, error.err);
  }
  if (pixels.empty()) {
    reject_damaged_image(file, "it is not a whole PNG, JPEG, TIFF, BMP, PNM or WebP file");
  }
  check_image_size(file, pixels.size());
  return pixels;
}

std::string encode_with_opencv(const std::string& ending, const cv::Mat& image) {
  std::vector<uchar> bytes;
  cv::imencode(ending, image, bytes);
  return {bytes.begin(), bytes.end()};
}

void write_pages(const std::filesystem::path& file, const std::vector<cv::Mat>& pages) {
  if (!cv::imwritemulti(file.string(), pages)) {
    throw std::runtime_error("cannot write " + file.string());
  }
}

LIMBER_ENTRY(decode_with_opencv);
LIMBER_ENTRY(encode_with_opencv);
LIMBER_ENTRY(write_pages);

}  // namespace limber::recordings
