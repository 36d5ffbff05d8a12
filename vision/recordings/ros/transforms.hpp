#pragma once

#include "vision/recordings/pose_file.hpp"
#include "vision/recordings/ros/bag.hpp"

namespace limber::ros {

/// The tf tree of a bag. It is read along with the pictures, and remembers only the last few seconds.
class Transforms {
 public:
  explicit Transforms(Bag& bag);

  /// Takes in all that was recorded until shortly after this time.
  void advance_to(double recorded_s);

  /// From one frame to another at a time stamp, if the tree joins them.
  [[nodiscard]] std::optional<Eigen::Isometry3d> between(const std::string& from, const std::string& to,
                                                         double stamp_s) const;

  [[nodiscard]] std::vector<std::string> frames() const;

 private:
  struct Joint {
    std::string parent;
    KeyPoses poses;
  };

  struct Stream {
    Messages messages;
    std::optional<Message> next;
  };

  void take_in(const Message& message);
  [[nodiscard]] std::map<std::string, Eigen::Isometry3d> ancestors(std::string frame, double stamp_s) const;

  std::vector<Stream> streams_;
  std::map<std::string, Joint> joints_;  ///< By child.
};

}  // namespace limber::ros
