#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace limber::recordings::ros {

inline constexpr std::size_t max_topics = 10'000;

struct Message {
  double time_s = 0;  ///< When it was recorded.
  std::string_view payload;
  std::shared_ptr<const std::string> owner;  ///< Of the payload's bytes.
  bool is_cdr = false;                       ///< As in ROS 2. Otherwise it is packed as in ROS 1.
};

/// Gives the next message, or nothing from the end on.
using Messages = std::function<std::optional<Message>()>;

struct Topic {
  std::string type;  ///< As in ROS 1, such as "sensor_msgs/Image".
  std::size_t count = 0;
};

/// Recorded messages. Each topic is read by itself, so it does not matter how the recorder mixed them.
/// Damage throws Malformed.
class Bag : public std::enable_shared_from_this<Bag> {
 public:
  Bag() = default;
  Bag(const Bag&) = delete;
  Bag& operator=(const Bag&) = delete;
  virtual ~Bag() = default;

  /// Those that have messages, by name.
  [[nodiscard]] const std::map<std::string, Topic>& topics() const { return topics_; }
  [[nodiscard]] const std::string& format() const { return format_; }

  /// Whether what has been read of it so far stops short.
  [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }

  /// From the first. They keep the bag alive.
  [[nodiscard]] virtual Messages read(const std::string& topic) = 0;

 protected:
  void add_topic(std::string_view name, std::string_view type, std::size_t count);
  void set_format(std::string format) { format_ = std::move(format); }

  bool is_cut_off_ = false;

 private:
  std::map<std::string, Topic> topics_;
  std::string format_;
};

/// Whether a file's first 16 bytes are those of a bag, packed or not.
[[nodiscard]] bool starts_like_bag(std::string_view head);

/// The bag files in a folder, in natural order.
[[nodiscard]] std::vector<std::filesystem::path> parts_in(const std::filesystem::path& folder);

/// A file, or a folder with the parts of one recording.
[[nodiscard]] std::shared_ptr<Bag> open_bag(const std::filesystem::path& path);

[[nodiscard]] std::shared_ptr<Bag> open_ros1_bag(const std::filesystem::path& file);
[[nodiscard]] std::shared_ptr<Bag> open_mcap(const std::filesystem::path& file);
[[nodiscard]] std::shared_ptr<Bag> open_sqlite_bag(const std::filesystem::path& file);

}  // namespace limber::recordings::ros
