#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>

namespace limber::io {

/// Throws std::runtime_error if the file cannot be written.
class VideoWriter {
 public:
  VideoWriter() = default;
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;
  virtual ~VideoWriter() = default;

  virtual void write(const cv::Mat3b& image) = 0;

  /// Until then the file has no index.
  virtual void close() = 0;
};

/// An MP4 file of VP9, which browsers play. OpenCV's own writer cannot be told to encode that in real time,
/// and takes forty times as long. The sides must be even.
[[nodiscard]] std::unique_ptr<VideoWriter> open_vp9(const std::filesystem::path& file, cv::Size size,
                                                    double fps);

}  // namespace limber::io
