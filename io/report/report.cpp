#include "io/report/report.hpp"

#include <fmt/core.h>

#include "io/folders/text_output.hpp"
#include "io/report/report_data.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

constexpr EvenSample::Limits sample_limits{.items = 300, .bytes = 30'000'000};
constexpr std::string_view data_marker = "<!-- data -->";

/// Inside a script element only "<" can end the text, and JSON has another way to write it.
void write_json_element(TextOutput& page, std::string_view kind, std::string_view json) {
  page.write(fmt::format("<script type=\"application/json\" class=\"{}\">{}</script>\n", kind,
                         recordings::replaced(json, "<", "\\u003c")));
}

}  // namespace

Report::Report(std::optional<std::size_t> frame_count) : frames_json_(frame_count, sample_limits) {}

void Report::add(const Scene& scene, const SceneFrame& frame) {
  if (frame.place == 0) {
    scene_json_ = scene_json(scene, frame);
  }
  if (frames_json_.wants(frame.place)) {
    frames_json_.add(frame_json(scene, frame, background_.draw(frame.input, frame.results)));
  }
}

void Report::write(const std::filesystem::path& file, std::string_view summary_json) const {
  const std::string_view layout = report_page();
  const std::size_t marker = layout.find(data_marker);
  TextOutput page(file);
  page.write(layout.substr(0, marker));
  write_json_element(page, "summary", summary_json);
  write_json_element(page, "scene", scene_json_);
  for (const std::string& frame : frames_json_.items()) {
    write_json_element(page, "frame", frame);
  }
  page.write(layout.substr(marker + data_marker.size()));
  page.close();
}

}  // namespace limber::io
