#include "vision/recordings/images/exif.hpp"

#include <libexif/exif-data.h>

#include <ctime>
#include <memory>
#include <opencv2/core.hpp>

#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

using ExifTags = std::unique_ptr<ExifData, decltype(&exif_data_unref)>;

const ExifEntry* entry_of(const ExifTags& tags, ExifIfd directory, ExifTag tag) {
  return tags ? exif_content_get_entry(tags->ifd[directory], tag) : nullptr;
}

std::string exif_text(const ExifTags& tags, ExifTag tag) {
  const ExifEntry* const entry = entry_of(tags, EXIF_IFD_EXIF, tag);
  const std::string bytes = entry == nullptr ? "" : std::string(entry->data, entry->data + entry->size);
  return std::string(trimmed(bytes.substr(0, bytes.find('\0'))));
}

}  // namespace

int exif_orientation(std::string_view tags) {
  const std::string_view heading("Exif\0\0", 6);  // Only JPEG always has it.
  const std::string block = std::string(tags.starts_with(heading) ? "" : heading).append(tags);
  const ExifTags parsed(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()),
      exif_data_unref);
  const ExifEntry* const entry = entry_of(parsed, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
  const int value = entry != nullptr && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                        ? exif_get_short(entry->data, exif_data_get_byte_order(parsed.get()))
                        : 1;
  return value >= 1 && value <= 8 ? value : 1;
}

cv::Mat turned_upright(const cv::Mat& pixels, int orientation) {
  cv::Mat turned = orientation > 4 ? cv::Mat(pixels.t()) : pixels;
  // Of each four, the second is then mirrored left to right, the third both ways, and the fourth top to
  // bottom.
  if (const int mirroring = (orientation - 1) % 4; mirroring > 0) {
    cv::Mat mirrored;
    cv::flip(turned, mirrored, mirroring == 1 ? 1 : mirroring == 2 ? -1 : 0);
    return mirrored;
  }
  return turned;
}

std::optional<double> exif_time_s(const std::filesystem::path& file) {
  if (!lower_case(file.extension().string()).starts_with(".jp")) {
    return std::nullopt;
  }
  const ExifTags tags(exif_data_new_from_file(file.c_str()), exif_data_unref);
  std::tm date{};
  if (strptime(exif_text(tags, EXIF_TAG_DATE_TIME_ORIGINAL).c_str(), "%Y:%m:%d %H:%M:%S", &date) == nullptr) {
    return std::nullopt;
  }
  return static_cast<double>(timegm(&date)) +
         parse_number("0." + exif_text(tags, EXIF_TAG_SUB_SEC_TIME_ORIGINAL)).value_or(0);
}

}  // namespace limber::recordings
