#pragma once

#include <deque>

#include "vision/recordings/calibration/pose_file.hpp"
#include "vision/recordings/ros/messages.hpp"

namespace limber::recordings::ros {

/// The tf tree of a bag. It is read along with the images, and remembers only the last few seconds.
class Transforms {
 public:
  /// Where several robots publish a frame of one name, it counts as that of the robot whose topic this is.
  Transforms(Bag& bag, const std::string& own_topic);

  /// Takes a message as it is published.
  void add(const std::string& topic, const Message& message);

  struct Found {
    Eigen::Isometry3d transform = Eigen::Isometry3d::Identity();
    std::string doubt{};  ///< What it rests on beside the bag's word, if anything.
    std::string fault{};  ///< Why it is not to be used, if it is not.
  };

  /// From one frame to another, when a message was stamped and recorded. Nothing unless the tree joins them.
  /// The times must not fall from call to call.
  [[nodiscard]] std::optional<Found> between(const std::string& from, const std::string& to, double stamp_s,
                                             double recorded_s);

  [[nodiscard]] std::vector<std::string> frames() const;

 private:
  struct Stream {
    std::string topic;
    int rank = 0;
    bool is_static = false;
    Messages messages{};
    std::optional<Message> next{};
  };
  struct Joint {
    std::string parent;
    const Stream* stream = nullptr;
    const Stream* rival = nullptr;  ///< One that has as good a claim to it.
    KeyPoses poses{};
    std::deque<std::pair<double, double>> arrivals{};  ///< When each pose was recorded, and its stamp.
  };
  /// The joints from a frame up to the first that it shares with the other, by their children.
  using Chain = std::vector<std::string>;

  bool read_until(double recorded_s);
  void take_in(const Stream& stream, const Message& message, bool may_replace);
  [[nodiscard]] std::optional<std::pair<Chain, Chain>> chains(const std::string& from,
                                                              const std::string& to) const;
  [[nodiscard]] double stamp_for(const Joint& joint, double stamp_s) const;
  [[nodiscard]] Eigen::Isometry3d along(const Chain& chain, double stamp_s, Found& found) const;

  std::string own_topic_;
  std::deque<Stream> streams_;
  std::map<std::string, Joint> joints_;  ///< By child.
  double recorded_s_ = 0;                ///< Of the latest request.
};

}  // namespace limber::recordings::ros
