#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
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

  /// Where this page lies in the file, for `go_to`.
  [[nodiscard]] std::uint64_t offset() const;
  void go_to(std::size_t page, std::uint64_t offset);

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

/// The pages of a TIFF file, in any order.
class TiffPages {
 public:
  explicit TiffPages(const std::filesystem::path& file);

  /// The last may be damaged, which is reported when it is read.
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] TiffFile& at(std::size_t page);

 private:
  std::filesystem::path file_;
  std::optional<TiffFile> tiff_;
  std::vector<std::uint64_t> offsets_;
  std::size_t count_ = 0;
};

/// Writes 16-bit grey pages, compressed. Every failure is a std::runtime_error.
class TiffWriter {
 public:
  explicit TiffWriter(std::filesystem::path file);
  TiffWriter(const TiffWriter&) = delete;
  TiffWriter& operator=(const TiffWriter&) = delete;

  void add(const cv::Mat1w& page);

  /// Notes on the first page what only the end tells, with the pixels to a unit.
  void close(const std::string& description, double resolution);

 private:
  void require(bool is_done) const;

  std::filesystem::path file_;
  std::string error_;
  std::unique_ptr<tiff, void (*)(tiff*)> tiff_;
};

}  // namespace limber::recordings
