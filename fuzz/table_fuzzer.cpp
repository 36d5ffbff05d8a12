#include <limber/io/tables.hpp>

#include "fuzz/fuzzing.hpp"
#include "io/learning/wrinkle_file.hpp"
#include "io/physics/tracks_file.hpp"

/// Points, lineage edits, grippers, markers and learned wrinkles.
void limber::fuzz::feed(std::string_view bytes) {
  const std::filesystem::path file = as_file(bytes, "input.csv");
  allowing_refusal([&] { return io::read_queries(file); });
  allowing_refusal([&] { return io::read_edits(file); });
  allowing_refusal([&] {
    return io::HandlingLog(file, io::Logged::grippers, {.fps = 30, .period = {0, 1}})
        .grippers_at({1, 0.03, 0.03});
  });
  allowing_refusal([&] {
    io::Episode episode{.source = file};
    return io::read_tracks_file("rope", {}, 30, episode);
  });
  allowing_refusal([&] { return io::read_wrinkles(file); });
}
