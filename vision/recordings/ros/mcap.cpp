#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/binary/compression.hpp"
#include "vision/recordings/ros/chunked_bag.hpp"
#include "vision/recordings/ros/mcap_format.hpp"

namespace limber::recordings::ros {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

/// The format of mcap.dev, with ROS 1 or ROS 2 messages.
class Mcap final : public ChunkedBag {
 public:
  explicit Mcap(const std::filesystem::path& file) : ChunkedBag(file) {
    set_format("MCAP bag");
    survey();
  }

 private:
  struct Head {
    McapOp op;
    uint64_t length;
  };

  static Head read_head(ByteReader& reader) { return {reader.read<McapOp>(), reader.read<uint64_t>()}; }

  Head head_at(uint64_t place) {
    const std::string bytes = file_.read(place, record_head_bytes);
    ByteReader reader(bytes);
    return read_head(reader);
  }

  void define(McapOp op, ByteReader body) {
    if (op == McapOp::schema) {
      const auto id = body.read<uint16_t>();
      schema_names_[id] = body.sized();
    } else if (op == McapOp::channel) {
      Channel& defined = channel(body.read<uint16_t>());
      defined.type = schema_names_[body.read<uint16_t>()];
      defined.topic = body.sized();
      const std::string_view encoding = body.sized();
      defined.is_cdr = encoding == cdr_encoding;
      if (!defined.is_cdr && encoding != "ros1") {
        defined.type.append(" in ").append(encoding);  // Such a type is listed, and never read.
      }
    }
  }

  void read_index() override {
    constexpr uint64_t footer_bytes = record_head_bytes + footer_body_bytes + mcap_signature.size();
    const uint64_t footer_place = file_.size() - std::min(file_.size(), footer_bytes);
    const std::string footer = file_.read(footer_place, footer_bytes);
    ByteReader footer_reader(footer);
    const bool is_whole = read_head(footer_reader).op == McapOp::footer && footer.ends_with(mcap_signature);
    const auto summary_place = footer_reader.read<uint64_t>();
    if (!is_whole || summary_place == 0) {
      return;
    }
    const std::string summary = file_.read(summary_place, footer_place - summary_place);
    std::set<uint32_t> indexed;
    std::map<uint32_t, uint64_t> counts;
    for (ByteReader reader(summary); !reader.empty();) {
      const Head head = read_head(reader);
      ByteReader body(reader.take(head.length));
      define(head.op, body);
      if (head.op == McapOp::chunk_index) {
        body.take(16);  // Its first and last time.
        Chunk chunk{body.read<uint64_t>()};
        body.take(8);  // Its length.
        for (const auto& [id, place] : read_map(body)) {
          chunk.channels.insert(*indexed.insert(id).first);
        }
        add_chunk(std::move(chunk));
      } else if (head.op == McapOp::statistics) {
        body.take(42);  // Totals and times.
        counts = read_map(body);
      }
    }
    for (const uint32_t id : indexed) {
      channel(id).count = counts[id];
    }
    // Each part of a summary is optional.
    if (indexed.empty() || std::ranges::any_of(indexed, [&](uint32_t id) {
          return channel(id).type.empty() || counts[id] == 0;
        })) {
      throw Malformed("its summary is not complete");
    }
  }

  static std::map<uint32_t, uint64_t> read_map(ByteReader& body) {
    std::map<uint32_t, uint64_t> map;
    for (ByteReader pairs(body.sized()); !pairs.empty();) {
      const auto id = pairs.read<uint16_t>();
      map[id] = pairs.read<uint64_t>();
    }
    return map;
  }

  void scan() override {
    constexpr uint64_t index_entry_bytes = 16;
    constexpr uint64_t run_bytes = 1U << 20U;
    uint64_t run_end = 0;  // Of the messages outside chunks that are being gathered into one.
    for (uint64_t place = mcap_signature.size();;) {
      const Head head = head_at(place);
      const uint64_t body = place + record_head_bytes;
      if (head.op == McapOp::data_end || head.op == McapOp::footer) {
        return;
      }
      if (head.op == McapOp::chunk) {
        add_chunk({place});
        run_end = 0;
      }
      if (head.op == McapOp::none || !file_.holds(body, head.length)) {
        throw Malformed("it ends within a record");
      }
      if (head.op == McapOp::message && place >= run_end) {
        add_chunk({.place = place, .loose_bytes = run_bytes});
        run_end = place + run_bytes;
      }
      if (head.op == McapOp::message || head.op == McapOp::message_index) {
        note_messages(ByteReader(file_.read(body, 2)).read<uint16_t>(),
                      head.op == McapOp::message ? 1 : head.length / index_entry_bytes);
      } else if (head.op == McapOp::schema || head.op == McapOp::channel) {
        define(head.op, ByteReader(file_.read(body, head.length)));
      }
      place = body + head.length;
    }
  }

  /// The whole records that start within a run, up to the next chunk.
  std::string records_of_run(const Chunk& run) {
    uint64_t end = run.place;
    while (end < run.place + run.loose_bytes && file_.holds(end, record_head_bytes)) {
      const Head head = head_at(end);
      if (head.op == McapOp::chunk || head.op == McapOp::data_end ||
          !file_.holds(end + record_head_bytes, head.length)) {
        break;
      }
      end += record_head_bytes + head.length;
    }
    return file_.read(run.place, end - run.place);
  }

  std::string records_of_chunk(uint64_t place, bool is_whole) {
    const uint64_t length = head_at(place).length;
    const std::string bytes = file_.read_some(place + record_head_bytes, length);
    ByteReader body(bytes);
    body.take(24);  // Its times and its size.
    const auto checksum = body.read<uint32_t>();
    const std::string_view method = body.sized();
    const auto packed_bytes = body.read<uint64_t>();
    std::string records = unpacked(method, std::string(is_whole ? body.take(packed_bytes) : body.rest()));
    if (is_whole && checksum != 0 && checksum != crc32_of(records)) {
      throw Malformed("a chunk does not match its checksum");
    }
    return records;
  }

  std::vector<Entry> unpack(const Chunk& chunk) override {
    const bool is_whole = file_.holds(chunk.place + record_head_bytes, head_at(chunk.place).length);
    const auto bytes = std::make_shared<const std::string>(
        chunk.loose_bytes > 0 ? records_of_run(chunk) : records_of_chunk(chunk.place, is_whole));
    std::vector<Entry> entries;
    for (ByteReader reader(*bytes); reader.rest().size() >= record_head_bytes;) {
      const Head head = read_head(reader);
      if (!is_whole && head.length > reader.rest().size()) {
        break;
      }
      ByteReader body(reader.take(head.length));
      define(head.op, body);
      if (head.op == McapOp::message) {
        const auto id = body.read<uint16_t>();
        body.take(4);  // Its sequence number.
        const double time_s = 1e-9 * static_cast<double>(body.read<uint64_t>());
        body.take(8);  // When it was published.
        entries.push_back({id, {time_s, body.rest(), bytes}});
      }
    }
    return entries;
  }

  std::map<uint16_t, std::string> schema_names_;
};

}  // namespace

std::shared_ptr<Bag> open_mcap(const std::filesystem::path& file) {
  return std::make_shared<Mcap>(file);
}

}  // namespace limber::recordings::ros
