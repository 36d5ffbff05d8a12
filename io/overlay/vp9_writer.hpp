#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>

namespace limber::io {

/// An MP4 file of VP9, which browsers play. OpenCV's own writer cannot be told to encode that in real time,
/// and takes forty times as long. Throws std::runtime_error if the file cannot be written.
class Vp9Writer {
 public:
  /// The sides must be even.
  Vp9Writer(const std::filesystem::path& file, cv::Size size, double fps);
  Vp9Writer(const Vp9Writer&) = delete;
  Vp9Writer& operator=(const Vp9Writer&) = delete;
  ~Vp9Writer();

  void write(const cv::Mat3b& image);

  /// Until then the file has no index.
  void close();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace limber::io
