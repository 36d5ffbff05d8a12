#pragma once

#include <filesystem>
#include <optional>

#include "io/folders/text_output.hpp"
#include "io/overlay/background_image.hpp"
#include "io/results/scene.hpp"
#include "vision/recordings/ros/mcap_writer.hpp"

namespace limber::io {

/// `--mcap`: the shapes, points, status and overlay of each frame as standard ROS 2 messages.
class ResultBag {
 public:
  /// `world` is the tf frame that positions are in, if the source names it.
  ResultBag(const std::filesystem::path& file, std::string world);
  ResultBag(const ResultBag&) = delete;
  ResultBag& operator=(const ResultBag&) = delete;
  ~ResultBag() = default;

  void add(const Scene& scene, const SceneFrame& frame);
  void close();

 private:
  TextOutput file_;
  recordings::ros::McapWriter writer_;
  std::string world_;
  std::optional<Eigen::Isometry3d> upright_;
  PointNumbers numbers_;
  BackgroundImage background_;
};

}  // namespace limber::io
