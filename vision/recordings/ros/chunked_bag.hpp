#pragma once

#include <deque>
#include <set>

#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/ros/bag.hpp"

namespace limber::recordings::ros {

/// What ROS 1 bags and MCAP files share: messages of numbered channels, in chunks that are read whole.
class ChunkedBag : public Bag {
 public:
  Messages read(const std::string& topic) final;

 protected:
  struct Channel {
    std::string topic;
    std::string type;
    bool is_cdr = false;
    std::size_t count = 0;
  };

  struct Chunk {
    std::uint64_t place = 0;
    std::set<std::uint32_t> channels{};  ///< Those of which it holds messages.
    std::uint64_t loose_bytes = 0;       ///< If positive, it is only a run of records, this long.
  };

  struct Entry {
    std::uint32_t channel = 0;
    Message message;
  };

  explicit ChunkedBag(const std::filesystem::path& file) : file_(file) {}

  /// The messages of a chunk. It notes the channels that the chunk defines.
  virtual std::vector<Entry> unpack(const Chunk& chunk) = 0;

  /// Replaces what is known of the channels and chunks.
  virtual void read_index() = 0;
  virtual void scan() = 0;

  /// Ends a constructor: reads the index, or where a crash has left none, scans the file as far as it is
  /// whole.
  void survey();

  Channel& channel(std::uint32_t id);
  void add_chunk(Chunk chunk);
  void note_messages(std::uint32_t id, std::size_t count);  ///< In the last chunk.

  InputFile file_;

 private:
  std::shared_ptr<const std::vector<Entry>> entries_of(std::size_t chunk);
  void complete_from_content();

  std::map<std::uint32_t, Channel> channels_;
  std::vector<Chunk> chunks_;
  /// Colour and depth are read a few frames apart from the same chunks.
  std::deque<std::pair<std::size_t, std::shared_ptr<const std::vector<Entry>>>> recent_;
};

}  // namespace limber::recordings::ros
