#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/binary/compression.hpp"
#include "vision/recordings/ros/chunked_bag.hpp"

namespace limber::recordings::ros {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr std::string_view ros1_signature = "#ROSBAG V2.0\n";

enum class Ros1Op : std::uint8_t {
  message = 2,
  bag = 3,
  index = 4,
  chunk = 5,
  chunk_info = 6,
  connection = 7
};

/// A run of "name=value".
class Fields {
 public:
  explicit Fields(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view text(std::string_view name) const {
    for (ByteReader reader(bytes_); !reader.empty();) {
      if (const std::string_view field = reader.sized();
          field.starts_with(name) && field.find('=') == name.size()) {
        return field.substr(name.size() + 1);
      }
    }
    return {};
  }

  template <typename Number>
  [[nodiscard]] Number number(std::string_view name) const {
    return ByteReader(text(name)).read<Number>();
  }

  [[nodiscard]] Ros1Op op() const { return number<Ros1Op>("op"); }

 private:
  std::string_view bytes_;
};

/// Version 2.0 of the format of ros_comm's rosbag.
class Ros1Bag final : public ChunkedBag {
 public:
  explicit Ros1Bag(const std::filesystem::path& file) : ChunkedBag(file) {
    set_format("ROS 1 bag");
    if (file_.read_some(0, ros1_signature.size()) != ros1_signature) {
      throw Malformed("it is a bag of another version than 2.0, which `rosbag fix` brings up to date");
    }
    start_ = record_at(ros1_signature.size());
    if (const std::string_view lock = start_.fields().text("encryptor");
        !lock.empty() && !lock.ends_with("NoEncryptor")) {
      throw Malformed("it is encrypted, which `rosbag decrypt` undoes");
    }
    survey();
  }

 private:
  /// A record of the file whose data has not been read.
  struct Record {
    std::string header;
    uint64_t data_place = 0;
    uint64_t data_bytes = 0;

    [[nodiscard]] Fields fields() const { return Fields(header); }
    [[nodiscard]] uint64_t end() const { return data_place + data_bytes; }
  };

  Record record_at(uint64_t place) {
    const auto length_at = [&](uint64_t at) -> uint64_t {
      return ByteReader(file_.read(at, 4)).read<uint32_t>();
    };
    const uint64_t header_bytes = length_at(place);
    return {file_.read(place + 4, header_bytes), place + 8 + header_bytes,
            length_at(place + 4 + header_bytes)};
  }

  void define(const Fields& header, std::string_view data) {
    Channel& connection = channel(header.number<uint32_t>("conn"));
    connection.topic = header.text("topic");
    connection.type = Fields(data).text("type");
  }

  void read_index() override {
    auto chunks_left = start_.fields().number<uint32_t>("chunk_count");
    for (auto place = start_.fields().number<uint64_t>("index_pos"); place > 0 && chunks_left > 0;) {
      const Record record = record_at(place);
      const std::string data = file_.read(record.data_place, record.data_bytes);
      if (record.fields().op() == Ros1Op::connection) {
        define(record.fields(), data);
      } else if (record.fields().op() == Ros1Op::chunk_info) {
        add_chunk({record.fields().number<uint64_t>("chunk_pos")});
        for (ByteReader counts(data); !counts.empty();) {
          const auto id = counts.read<uint32_t>();
          note_messages(id, counts.read<uint32_t>());
        }
        --chunks_left;
      }
      place = record.end();
    }
  }

  void scan() override {
    is_cut_off_ = start_.end() < file_.size();
    for (uint64_t place = start_.end(); place < file_.size();) {
      const Record record = record_at(place);
      if (record.fields().op() == Ros1Op::chunk) {
        add_chunk({place});
        if (record.data_bytes == 0) {
          return;
        }
      } else if (record.fields().op() == Ros1Op::index) {
        note_messages(record.fields().number<uint32_t>("conn"), record.fields().number<uint32_t>("count"));
      }
      place = record.end();
    }
  }

  std::vector<Entry> unpack(const Chunk& chunk) override {
    const Record record = record_at(chunk.place);
    // A recorder fills in the lengths when it closes a chunk.
    const bool is_open = record.data_bytes == 0 || record.end() > file_.size();
    const auto bytes = std::make_shared<const std::string>(
        unpacked(record.fields().text("compression"),
                 file_.read_some(record.data_place, is_open ? max_block_bytes : record.data_bytes)));
    std::vector<Entry> entries;
    try {
      for (ByteReader reader(*bytes); !reader.empty();) {
        const Fields header(reader.sized());
        const std::string_view data = reader.sized();
        if (header.op() == Ros1Op::connection) {
          define(header, data);
        } else if (header.op() == Ros1Op::message) {
          const auto time = header.number<std::array<uint32_t, 2>>("time");
          entries.push_back({header.number<uint32_t>("conn"), {time[0] + 1e-9 * time[1], data, bytes}});
        }
      }
    } catch (const Malformed&) {
      if (!is_open) {
        throw;
      }
    }
    return entries;
  }

  Record start_;
};

}  // namespace

std::shared_ptr<Bag> open_ros1_bag(const std::filesystem::path& file) {
  return std::make_shared<Ros1Bag>(file);
}

}  // namespace limber::recordings::ros
