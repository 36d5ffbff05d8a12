#pragma once

#include <filesystem>

#include "io/folders/text_output.hpp"
#include "io/results/result_messages.hpp"
#include "vision/recordings/ros/mcap_writer.hpp"

namespace limber::io {

/// `--mcap`: a result's messages in a file.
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
  ResultMessages messages_;
};

}  // namespace limber::io
