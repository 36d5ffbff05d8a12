#pragma once

#include <filesystem>
#include <limber/error.hpp>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace limber::recordings {

inline constexpr int max_side_px = 8192;
inline constexpr int max_megapixels = 17;

/// An image with the channels and the numbers of its file.
struct StoredImage {
  cv::Mat pixels;            ///< Grey, BGR or BGRA; indices if there is a palette.
  cv::Mat4b palette{};       ///< 256 BGRA colours, or empty.
  bool is_inverted = false;  ///< Whether 0 is shown as white.
  int orientation = 1;       ///< As in EXIF and TIFF.
  bool has_more_pages = false;

  /// `pixels` in the colours that viewers show. Signed numbers are shifted to start at 0.
  [[nodiscard]] cv::Mat colors() const;
  /// Turned as viewers turn it.
  [[nodiscard]] StoredImage upright() const;
};

/// An image that is not whole, which at the end of a recording is what a crash leaves.
class DamagedImage : public InputError {
 public:
  using InputError::InputError;
};

// These throw InputError for a file that is missing, damaged, too large or of the wrong kind.
[[nodiscard]] StoredImage read_stored_image(const std::filesystem::path& file);
[[nodiscard]] StoredImage read_image(const std::filesystem::path& file);  ///< Upright.
[[nodiscard]] cv::Mat read_color(const std::filesystem::path& file);      ///< Upright, as `Frame::color`.
[[nodiscard]] cv::Mat read_depth(const std::filesystem::path& file);      ///< As stored, as `Frame::depth`.

/// As `Frame::color`. `file` is named in errors.
[[nodiscard]] cv::Mat color_of(const StoredImage& image, const std::filesystem::path& file);

/// Decodes an image that lies within `file`.
[[nodiscard]] StoredImage decode_image(const std::filesystem::path& file, std::string_view bytes);

/// In the format that the name ends in.
void write_image(const std::filesystem::path& file, const cv::Mat& image);

/// As a TIFF stack.
void write_pages(const std::filesystem::path& file, const std::vector<cv::Mat>& pages);

[[nodiscard]] bool is_image_name(const std::filesystem::path& name);
[[nodiscard]] bool is_tiff_name(const std::filesystem::path& name);

/// The names in a folder, in natural order. Hidden files do not count.
[[nodiscard]] std::vector<std::string> list_folder(const std::filesystem::path& folder);
[[nodiscard]] std::vector<std::string> list_images(const std::filesystem::path& folder);

/// Such as "640x480".
[[nodiscard]] std::string size_text(cv::Size size);

// Each decodes `bytes`, the content of `file`. OpenCV cannot stand in: it returns a damaged JPEG image as if
// it were whole, hides palette indices, and prints libpng's complaints instead of returning them.
[[nodiscard]] StoredImage decode_jpeg(const std::filesystem::path& file, std::string_view bytes);
[[nodiscard]] StoredImage decode_png(const std::filesystem::path& file, std::string_view bytes);

// Every run writes these two, and OpenCV's codecs take a tenth of a second to load.
[[nodiscard]] std::string encode_png(const cv::Mat& image);  ///< Grey, BGR or BGRA, of 8 or 16 bits.
[[nodiscard]] std::string encode_jpeg(const cv::Mat3b& image, int quality);

// For all other formats.
[[nodiscard]] cv::Mat decode_with_opencv(const std::filesystem::path& file, std::string_view bytes);
[[nodiscard]] std::string encode_with_opencv(const std::string& ending, const cv::Mat& image);

// For the decoders.
void check_image_size(const std::filesystem::path& file, cv::Size size);
[[noreturn]] void reject_damaged_image(const std::filesystem::path& file, std::string_view cause);

}  // namespace limber::recordings
