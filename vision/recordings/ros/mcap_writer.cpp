#include "vision/recordings/ros/mcap_writer.hpp"

#include <utility>

#include "vision/recordings/binary/compression.hpp"
#include "vision/recordings/ros/mcap_format.hpp"

namespace limber::recordings::ros {
namespace {

constexpr std::uint32_t no_checksum = 0;

std::uint64_t length_of(std::string_view bytes) {
  return bytes.size();
}

std::string mcap_record(McapOp op, const ByteWriter& body) {
  return ByteWriter().write(op, length_of(body.bytes())).append(body.bytes()).bytes();
}

}  // namespace

void McapWriter::TimeSpan::include(std::uint64_t time_ns) {
  first_ns = std::min(first_ns, time_ns);
  last_ns = std::max(last_ns, time_ns);
}

McapWriter::McapWriter(std::function<void(std::string_view)> output, std::string_view library)
    : output_(std::move(output)) {
  emit(mcap_signature);
  emit(mcap_record(McapOp::header, ByteWriter().sized("ros2").sized(library)));
}

void McapWriter::emit(std::string_view bytes) {
  output_(bytes);
  written_ += bytes.size();
}

McapWriter::Channel& McapWriter::channel_for(const std::string& topic, std::string_view type) {
  const auto id = static_cast<std::uint16_t>(channels_.size() + 1);
  const auto [place, is_new] = channels_.try_emplace(topic, Channel{id});
  if (is_new) {
    const std::string schema = mcap_record(
        McapOp::schema,
        ByteWriter().write(id).sized(ros2_name(type)).sized("ros2msg").sized(full_definition(type)));
    // rosbag2 looks for this entry. An empty one means its default quality of service.
    const ByteWriter metadata = ByteWriter().sized("offered_qos_profiles").sized("");
    const std::string channel = mcap_record(
        McapOp::channel, ByteWriter().write(id, id).sized(topic).sized(cdr_encoding).sized(metadata.bytes()));
    chunk_ += schema + channel;
    schemas_ += schema;
    channel_records_ += channel;
  }
  return place->second;
}

void McapWriter::add(const std::string& topic, std::uint64_t time_ns, const MessageWriter& message) {
  constexpr std::size_t chunk_bytes = 1U << 20U;
  Channel& channel = channel_for(topic, message.type());
  channel.index.write(time_ns, length_of(chunk_));
  const auto sequence = static_cast<std::uint32_t>(channel.messages++);
  chunk_ += mcap_record(McapOp::message,
                        ByteWriter().write(channel.id, sequence, time_ns, time_ns).append(message.payload()));
  chunk_times_.include(time_ns);
  times_.include(time_ns);
  if (chunk_.size() >= chunk_bytes) {
    close_chunk();
  }
}

void McapWriter::close_chunk() {
  constexpr std::string_view method = "zstd";
  const std::string records = std::exchange(chunk_, {});
  const auto [first_ns, last_ns] = std::exchange(chunk_times_, {});
  const std::string packed = zstd_packed(records);
  const std::uint64_t start = written_;
  emit(mcap_record(McapOp::chunk, ByteWriter()
                                      .write(first_ns, last_ns, length_of(records), crc32_of(records))
                                      .sized(method)
                                      .write(length_of(packed))
                                      .append(packed)));
  const std::uint64_t end = written_;
  ByteWriter index_places;
  for (auto& [topic, channel] : channels_) {
    if (const ByteWriter index = std::exchange(channel.index, {}); !index.bytes().empty()) {
      index_places.write(channel.id, written_);
      emit(mcap_record(McapOp::message_index, ByteWriter().write(channel.id).sized(index.bytes())));
    }
  }
  chunk_indexes_ += mcap_record(McapOp::chunk_index, ByteWriter()
                                                         .write(first_ns, last_ns, start, end - start)
                                                         .sized(index_places.bytes())
                                                         .write(written_ - end)
                                                         .sized(method)
                                                         .write(length_of(packed), length_of(records)));
  ++chunk_count_;
}

std::string McapWriter::statistics() const {
  constexpr std::uint32_t attachments = 0;
  constexpr std::uint32_t metadata = 0;
  std::uint64_t messages = 0;
  ByteWriter counts;
  for (const auto& [topic, channel] : channels_) {
    messages += channel.messages;
    counts.write(channel.id, channel.messages);
  }
  return mcap_record(McapOp::statistics,
                     ByteWriter()
                         .write(messages, static_cast<std::uint16_t>(channels_.size()),
                                static_cast<std::uint32_t>(channels_.size()), attachments, metadata,
                                chunk_count_, std::min(times_.first_ns, times_.last_ns), times_.last_ns)
                         .sized(counts.bytes()));
}

void McapWriter::finish() {
  if (!chunk_.empty()) {
    close_chunk();
  }
  emit(mcap_record(McapOp::data_end, ByteWriter().write(no_checksum)));

  const std::array<std::pair<McapOp, std::string>, 4> groups{{{McapOp::schema, schemas_},
                                                              {McapOp::channel, channel_records_},
                                                              {McapOp::statistics, statistics()},
                                                              {McapOp::chunk_index, chunk_indexes_}}};
  ByteWriter summary;
  std::string offsets;
  for (const auto& [op, records] : groups) {
    offsets += mcap_record(McapOp::summary_offset,
                           ByteWriter().write(op, written_ + length_of(summary.bytes()), length_of(records)));
    summary.append(records);
  }
  const std::uint64_t offsets_place = written_ + length_of(summary.bytes());
  summary.append(offsets).write(McapOp::footer, footer_body_bytes, written_, offsets_place);
  emit(summary.write(crc32_of(summary.bytes())).append(mcap_signature).bytes());
}

}  // namespace limber::recordings::ros
