#pragma once

#include <atomic>

#include "vision/cameras/back_ends.hpp"
#include "vision/cameras/ros2/survey.hpp"
#include "vision/recordings/ros/transforms.hpp"

namespace limber::recordings::ros {

/// Makes frames of the topics of a camera, of tf and of grippers as they come. No frame waits for a later
/// one.
class GraphCamera {
 public:
  explicit GraphCamera(const CameraRequest& request);

  [[nodiscard]] const RawStream& stream() const { return start_.camera.stream; }

  /// Waits for a frame that is whole. Nothing once it has been interrupted.
  [[nodiscard]] std::optional<LazyFrame> next();
  void interrupt() { is_interrupted_ = true; }

 private:
  struct Picture {
    double stamp_s = 0;
    Message message;
  };

  void receive(const std::string& topic, const Message& message);
  [[nodiscard]] std::optional<std::map<std::string, Picture>> take_set();
  [[nodiscard]] std::optional<LazyFrame> frame_of(const std::map<std::string, Picture>& set);
  [[nodiscard]] cv::Mat as_at_first(const cv::Mat& image, const ImageTopic& topic);
  [[nodiscard]] std::optional<Eigen::Isometry3d> tf(const std::string& from, const std::string& to,
                                                    const Picture& at);
  void skip(const std::string& topic, std::string_view cause);
  void tell(const std::string& subject, const std::string& text) const;

  CameraRequest request_;
  Inbox inbox_;
  Survey start_;
  Transforms transforms_;
  std::map<std::string, std::deque<Picture>> pictures_;  ///< Of each topic that a frame needs.
  std::map<std::string, Message> infos_;
  std::map<std::string, bool> is_closed_;  ///< By topic.
  std::map<std::string, std::size_t> skipped_;
  double widest_gap_s_ = 0;
  int stalls_ = 0;
  bool has_started_ = false;
  std::atomic<bool> is_interrupted_ = false;
};

}  // namespace limber::recordings::ros
