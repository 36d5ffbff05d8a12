#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/overlay/background_image.hpp"
#include "io/report/even_sample.hpp"
#include "io/results/scene.hpp"

namespace limber::io {

/// report.html: an even sample of the frames, with the page that shows them.
class Report {
 public:
  explicit Report(std::optional<std::size_t> frame_count);

  void add(const Scene& scene, const SceneFrame& frame);
  void write(const std::filesystem::path& file, std::string_view summary_json) const;

 private:
  BackgroundImage background_;
  std::string scene_json_;
  EvenSample frames_json_;
};

/// The files under page/ as one HTML text, which embed_page.cmake puts together at build time.
[[nodiscard]] std::string_view report_page();

}  // namespace limber::io
