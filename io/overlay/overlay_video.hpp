#pragma once

#include <filesystem>

#include "io/overlay/background_image.hpp"
#include "io/overlay/vp9_writer.hpp"
#include "io/results/scene.hpp"

namespace limber::io {

/// The recording with the models drawn on it, as an MP4 file.
class OverlayVideo {
 public:
  OverlayVideo(std::filesystem::path file, double fps);

  void add(const Scene& scene, const SceneFrame& frame);
  void close();

 private:
  std::filesystem::path file_;
  double fps_;
  BackgroundImage background_;
  std::unique_ptr<VideoWriter> writer_;
};

}  // namespace limber::io
