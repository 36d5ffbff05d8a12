#pragma once

#include <filesystem>
#include <opencv2/videoio.hpp>

#include "io/overlay/background_image.hpp"
#include "io/results/scene.hpp"

namespace limber::io {

/// The recording with the models drawn on it, as an MP4 file that is finished when this is destroyed.
class OverlayVideo {
 public:
  OverlayVideo(std::filesystem::path file, double fps);

  void add(const Scene& scene, const SceneFrame& frame);

 private:
  std::filesystem::path file_;
  double fps_;
  BackgroundImage background_;
  cv::VideoWriter writer_;
};

}  // namespace limber::io
