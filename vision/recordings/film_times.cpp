#include "vision/recordings/film_times.hpp"

#include <utility>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/devices/matroska_file.hpp"

namespace limber {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr std::size_t max_film_frames = 1'000'000;  // Nine hours at 30 a second.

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
    if (count > max_film_frames - values.size()) {
      throw Malformed("it has more frames than the limit");
    }
    values.insert(values.end(), count, runs.read<std::int32_t>());
  }
  return values;
}

/// ISO 14496-12: a frame is decoded when those before it have lasted, and shown some time after that.
std::vector<double> movie_times_s(std::string_view movie) {
  for (const std::string_view track : boxes_in(movie, "trak")) {
    if (box_at(track, {"mdia", "hdlr"}).find("vide") != 8) {
      continue;
    }
    ByteReader header(box_at(track, {"mdia", "mdhd"}), std::endian::big);
    header.take(header.read<std::uint8_t>() == 0 ? 11 : 19);
    const double ticks_per_s = std::max(header.read<uint32_t>(), 1U);
    std::vector<double> times = expanded(box_at(track, {"mdia", "minf", "stbl", "stts"}));
    std::vector<double> delays = expanded(box_at(track, {"mdia", "minf", "stbl", "ctts"}));
    delays.resize(times.size());
    double decoded = 0;
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
      decoded += std::exchange(times[frame], (decoded + delays[frame]) / ticks_per_s);
    }
    return times;
  }
  return {};
}

std::vector<double> unsorted_times_s(const std::filesystem::path& file) {
  InputFile input(file);
  std::vector<double> times;
  if (input.read_some(0, 4) == matroska_signature) {
#ifndef LIMBER_WITHOUT_MATROSKA
    MatroskaFile film(file);
    while (const auto block = film.tracks().size() == 1
                                  ? film.next_block(film.tracks().begin()->second.number)
                                  : std::nullopt) {
      times.push_back(block->time_s);
    }
#endif
    return times;
  }
  for (uint64_t place = 0;;) {
    const BoxHead head = box_head(input.read_some(place, 16));
    if (head.name == "moov") {
      return movie_times_s(input.read(place + head.head_bytes, head.body_bytes));
    }
    place += head.head_bytes + head.body_bytes;
  }
}

}  // namespace

std::vector<double> stored_times_s(const std::filesystem::path& file) try {
  std::vector<double> times = unsorted_times_s(file);
  std::ranges::sort(times);
  return times;
} catch (const Malformed&) {
  return {};
}

}  // namespace limber
