#pragma once

#include <functional>
#include <limits>
#include <map>

#include "vision/recordings/binary/byte_writer.hpp"
#include "vision/recordings/ros/message_writer.hpp"

namespace limber::recordings::ros {

/// Writes ROS 2 messages as MCAP, in compressed chunks and with every index, so that players can seek.
class McapWriter {
 public:
  /// `output` gets the file piece by piece. `library` names the program in it.
  McapWriter(std::function<void(std::string_view)> output, std::string_view library);

  /// A topic has the type of its first message.
  void add(const std::string& topic, std::uint64_t time_ns, const MessageWriter& message);

  /// Writes the summary, without which the file reads as one that was cut off.
  void finish();

 private:
  struct TimeSpan {
    std::uint64_t first_ns = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t last_ns = 0;

    void include(std::uint64_t time_ns);
  };

  struct Channel {
    std::uint16_t id = 0;  ///< Also that of its schema.
    std::uint64_t messages = 0;
    ByteWriter index{};  ///< Of the present chunk.
  };

  void emit(std::string_view bytes);
  Channel& channel_for(const std::string& topic, std::string_view type);
  void close_chunk();
  [[nodiscard]] std::string statistics() const;

  std::function<void(std::string_view)> output_;
  std::uint64_t written_ = 0;
  std::map<std::string, Channel> channels_;
  TimeSpan times_;

  std::string chunk_;
  TimeSpan chunk_times_;
  std::uint32_t chunk_count_ = 0;

  // Records for the summary.
  std::string schemas_;
  std::string channel_records_;
  std::string chunk_indexes_;
};

}  // namespace limber::recordings::ros
