#include "vision/recordings/videos/video_index.hpp"

#include <utility>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/devices/matroska_file.hpp"

namespace limber::recordings {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr std::size_t max_video_frames = 1'000'000;  // Nine hours at 30 a second.

struct BoxHead {
  std::string name;
  uint64_t head_bytes = 8;
  uint64_t body_bytes = 0;
};

BoxHead box_head(std::string_view bytes) {
  ByteReader reader(bytes, std::endian::big);
  uint64_t size = reader.read<uint32_t>();
  BoxHead head{std::string(reader.take(4))};
  if (size == 1) {
    size = reader.read<uint64_t>();
    head.head_bytes = 16;
  }
  if (size < head.head_bytes || size > UINT64_MAX / 2) {
    throw Malformed("a box has no length");
  }
  head.body_bytes = size - head.head_bytes;
  return head;
}

/// The bodies of the boxes of one name among those in `bytes`.
std::vector<std::string_view> boxes_in(std::string_view bytes, std::string_view name) {
  std::vector<std::string_view> bodies;
  for (ByteReader reader(bytes); reader.rest().size() >= 8;) {
    const BoxHead head = box_head(reader.rest());
    reader.take(head.head_bytes);
    if (const std::string_view body = reader.take(head.body_bytes); head.name == name) {
      bodies.push_back(body);
    }
  }
  return bodies;
}

/// Empty if there is none.
std::string_view box_at(std::string_view bytes, std::initializer_list<std::string_view> path) {
  for (const std::string_view name : path) {
    const std::vector<std::string_view> bodies = boxes_in(bytes, name);
    bytes = bodies.empty() ? std::string_view() : bodies.front();
  }
  return bytes;
}

/// One value for each frame, from runs of a count and a value.
std::vector<double> expanded(std::string_view table) {
  std::vector<double> values;
  for (ByteReader runs(table.substr(std::min<std::size_t>(8, table.size())), std::endian::big);
       !runs.empty();) {
    const auto count = runs.read<uint32_t>();
    if (count > max_video_frames - values.size()) {
      throw Malformed("it has more frames than the limit");
    }
    values.insert(values.end(), count, runs.read<std::int32_t>());
  }
  return values;
}

/// The `moov` box of an MP4 or MOV file.
struct Movie {
  explicit Movie(InputFile& input) {
    uint64_t place = 0;
    while (input.holds(place, 8)) {
      const std::string start = input.read_some(place, 16);
      if (start.starts_with(std::string(4, '\0'))) {  // The last box may leave its length open.
        break;
      }
      const BoxHead head = box_head(start);
      if (head.name == "moov") {
        bytes = input.read(place + head.head_bytes, head.body_bytes);
      }
      place += head.head_bytes + head.body_bytes;
    }
    is_whole = place == input.size();
  }

  [[nodiscard]] std::string_view video_track() const {
    for (const std::string_view track : boxes_in(bytes, "trak")) {
      if (box_at(track, {"mdia", "hdlr"}).find("vide") == 8) {
        return track;
      }
    }
    throw Malformed("it has no video track");
  }

  std::string bytes;
  bool is_whole = false;
};

/// From a `mvhd` or `mdhd` box.
double ticks_per_s(std::string_view box) {
  ByteReader header(box, std::endian::big);
  header.take(header.read<std::uint8_t>() == 0 ? 11 : 19);
  return std::max(header.read<uint32_t>(), 1U);
}

/// Leaves the times that the track's edit list shows. A cut without encoding keeps the frames that the first
/// one shown depends on. A list of several stretches leaves none, since a player's times are then others.
void apply_edits(const Movie& movie, std::vector<double>& times_s) {
  const std::string_view track = movie.video_track();
  ByteReader edits(box_at(track, {"edts", "elst"}), std::endian::big);
  const bool is_wide = !edits.empty() && edits.take(8).front() != 0;
  for (int stretches = 0; !edits.empty(); edits.take(4)) {
    const auto duration = static_cast<double>(is_wide ? edits.read<uint64_t>() : edits.read<uint32_t>());
    const auto start = static_cast<double>(is_wide ? edits.read<std::int64_t>() : edits.read<std::int32_t>());
    if (start >= 0) {  // Otherwise it is a pause.
      const double start_s = start / ticks_per_s(box_at(track, {"mdia", "mdhd"}));
      const double end_s =
          duration > 0 ? start_s + duration / ticks_per_s(box_at(movie.bytes, {"mvhd"})) : HUGE_VAL;
      std::erase_if(times_s,
                    [&](double time_s) { return stretches > 0 || time_s < start_s || time_s >= end_s; });
      ++stretches;
    }
  }
}

/// ISO 14496-12: a frame is decoded when those before it have lasted, and shown some time after that.
VideoIndex index_of_movie(InputFile& input) {
  const Movie movie(input);
  const std::string_view track = movie.video_track();
  const double ticks = ticks_per_s(box_at(track, {"mdia", "mdhd"}));
  std::vector<double> times = expanded(box_at(track, {"mdia", "minf", "stbl", "stts"}));
  std::vector<double> delays = expanded(box_at(track, {"mdia", "minf", "stbl", "ctts"}));
  delays.resize(times.size());
  double decoded = 0;
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    decoded += std::exchange(times[frame], (decoded + delays[frame]) / ticks);
  }
  apply_edits(movie, times);
  const bool is_fragmented = !box_at(movie.bytes, {"mvex"}).empty();
  return {is_fragmented ? std::vector<double>() : times, movie.is_whole};
}

VideoIndex index_of_matroska([[maybe_unused]] const std::filesystem::path& file) {
  VideoIndex index;
#ifndef LIMBER_WITHOUT_MATROSKA
  MatroskaFile video(file);
  while (const auto block = video.tracks().size() == 1
                                ? video.next_block(video.tracks().begin()->second.number)
                                : std::nullopt) {
    index.times_s.push_back(block->time_s);
  }
  index.is_whole = video.is_whole();
  index.is_damaged = video.is_damaged();
#endif
  return index;
}

/// An AVI file is one RIFF chunk, or past 1 GiB several.
VideoIndex index_of_avi(InputFile& input) {
  uint64_t place = 0;
  while (input.read_some(place, 4) == "RIFF") {
    place += 8 + uint64_t{ByteReader(input.read(place + 4, 4)).read<uint32_t>()};
  }
  return {.is_whole = place == input.size()};
}

/// Each packet starts with the same byte. A camcorder puts four of its own before it.
VideoIndex index_of_transport_stream(InputFile& input, std::size_t first) {
  constexpr std::size_t packets_at_once = 4096;
  const std::size_t packet_bytes = 188 + first;
  for (uint64_t place = 0; place < input.size(); place += packets_at_once * packet_bytes) {
    const std::string packets = input.read_some(place, packets_at_once * packet_bytes);
    for (std::size_t start = first; start < packets.size(); start += packet_bytes) {
      if (packets[start] != 'G') {
        return {.is_damaged = true};
      }
    }
  }
  return {};
}

}  // namespace

VideoIndex index_of_video(const std::filesystem::path& file) try {
  InputFile input(file);
  const std::string head = input.read(0, 8);
  const std::size_t packet = head.find("G@");
  VideoIndex index = head.starts_with(matroska_signature) ? index_of_matroska(file)
                     : head.starts_with("RIFF")           ? index_of_avi(input)
                     : packet == 0 || packet == 4         ? index_of_transport_stream(input, packet)
                                                          : index_of_movie(input);
  std::ranges::sort(index.times_s);
  const double first_s = index.times_s.empty() ? 0 : index.times_s.front();
  std::ranges::for_each(index.times_s, [&](double& time_s) { time_s -= first_s; });
  return index;
} catch (const Malformed&) {
  return {};
}

std::optional<int> orientation_of_movie(const std::filesystem::path& file) try {
  InputFile input(file);
  const Movie movie(input);
  ByteReader header(box_at(movie.video_track(), {"tkhd"}), std::endian::big);
  header.take(header.read<std::uint8_t>() == 0 ? 39 : 51);
  // The stored pixel (p, q) is shown at (a p + c q, b p + d q).
  const auto a = header.read<std::int32_t>();
  const auto b = header.read<std::int32_t>();
  header.take(4);
  const auto c = header.read<std::int32_t>();
  const auto d = header.read<std::int32_t>();
  const bool is_transposed = std::abs(1.0 * b) > std::abs(1.0 * a);
  const bool mirrors_u = (is_transposed ? c : a) < 0;
  const bool mirrors_v = (is_transposed ? b : d) < 0;
  return (is_transposed ? 4 : 0) + (mirrors_u ? (mirrors_v ? 3 : 2) : (mirrors_v ? 4 : 1));
} catch (const Malformed&) {
  return std::nullopt;
}

}  // namespace limber::recordings
