#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>

#include "vision/recordings/images/image_file.hpp"

struct tiff;

namespace limber::recordings {

/// Reads a TIFF file one page after another, and holds none of them. Every failure is an InputError.
class TiffFile {
 public:
  /// Opens it at its first page.
  explicit TiffFile(std::filesystem::path file);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  /// Moves to the next page that is not a thumbnail. False if there is none.
  bool turn_page();

  /// Whether this page's samples have up to 8 bits, or are of a type that OpenCV has.
  [[nodiscard]] bool has_usual_bits() const;
  [[nodiscard]] StoredImage image();
  /// Pixels to the unit across and down, or 0 where it does not say.
  [[nodiscard]] cv::Vec2d resolution() const;

  /// Fails if this page's pixels reach beyond so many bytes.
  void require_length(std::size_t file_bytes) const;

  /// What the writer noted on this page.
  [[nodiscard]] std::string description() const;

 private:
  [[nodiscard]] cv::Mat stored_samples(cv::Size size, int depth, int channels);
  [[nodiscard]] cv::Mat stored_plane(cv::Size size, int type, int plane);
  [[nodiscard]] cv::Mat4b palette() const;
  [[nodiscard]] cv::Mat rendered(cv::Size size, int orientation);
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  std::string error_;
  std::size_t page_ = 0;
  std::unique_ptr<tiff, void (*)(tiff*)> tiff_;
};

}  // namespace limber::recordings
