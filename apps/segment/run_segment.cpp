#include "apps/segment/run_segment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <limber/vision/mask_io.hpp>
#include <opencv2/core.hpp>

#include "apps/console.hpp"
#include "apps/segment/segment_input.hpp"
#include "apps/summaries.hpp"
#include "io/results/file_names.hpp"
#include "io/results/outline_file.hpp"
#include "io/results/result_folder.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

Segmentation segment_source(const SegmentInput& input, const std::filesystem::path& source) {
  try {
    return segment(input.slices, input.start, input.options);
  } catch (const InputError& error) {
    recordings::reject(source, error.what());
  }
}

void write_slice_masks(const std::filesystem::path& folder, const std::vector<cv::Mat1b>& masks) {
  std::filesystem::create_directory(folder / io::file_names::masks);
  for (std::size_t slice = 0; slice < masks.size(); ++slice) {
    write_mask(folder / io::file_names::masks / recordings::frame_file_name(slice, ".png"), masks[slice]);
  }
}

void write_polygons(const std::filesystem::path& folder, const Mesh& outlines) {
  io::SceneFrame frame;
  Result& result = frame.results.emplace_back();
  result.mesh = outlines;
  result.status = outlines.segments.empty() ? Status::lost : Status::tracked;
  io::OutlineFile file(folder);
  file.add(frame);
  file.file().close();
}

void write_surface(const std::filesystem::path& folder, Mesh surface, double pixel_size) {
  surface.vertices *= pixel_size;
  std::filesystem::create_directory(folder / io::file_names::meshes);
  write_vtu(folder / io::file_names::meshes / recordings::frame_file_name(0, ".vtu"), surface,
            std::vector<bool>(surface.vertices.cols(), true));
}

/// A seed grows and a loose start shrinks, but this has done both.
bool has_left_its_mask(const SegmentStart& start, const Segmentation& found) {
  const auto* const masks = std::get_if<std::vector<cv::Mat>>(&start);
  if (masks == nullptr || masks->size() > 1) {
    return false;
  }
  const int both = cv::countNonZero(found.masks.front() & (masks->front() != 0));
  return both < 0.9 * cv::countNonZero(masks->front()) && both < 0.6 * cv::countNonZero(found.masks.front());
}

}  // namespace

void run_segment(const SegmentSettings& settings) {
  cv::setNumThreads(1);  // Starting threads costs more than the few filters gain from them.
  const SegmentInput input(settings);
  io::ResultFolder folder(
      settings.out,
      {io::file_names::masks, input.slices.size() == 1 ? io::file_names::outlines : io::file_names::meshes},
      settings.overwrite, input.paths);
  const std::clock_t began = std::clock();
  const Segmentation found = segment_source(input, settings.source);
  const double fit_cpu_ms = 1000.0 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  recordings::write_bytes(folder.draft() / io::file_names::summary, to_json(settings, found, fit_cpu_ms));
  write_slice_masks(folder.draft(), found.masks);
  if (found.masks.size() == 1) {
    write_polygons(folder.draft(), found.mesh);
  } else {
    write_surface(folder.draft(), found.mesh, input.options.pixel_size_m.value_or(1));
  }
  folder.publish();

  for (const Measure& measure : found.measures) {
    std::cout << fmt::format("{} {:.6g}\n", measure.name, measure.value);
  }
  if (found.masks.size() > 1 && !settings.pixel_size.empty() && input.is_spacing_assumed) {
    print_warning("the slices were taken to be one pixel apart. If they are not, give --slice-spacing.");
  }
  if (found.mesh.vertices.size() == 0) {
    print_warning(
        "no outline is left. Start closer to the object, or try another --force or a weaker --balloon.");
  } else if (std::ranges::none_of(found.masks,
                                  [](const cv::Mat1b& mask) { return cv::countNonZero(mask == 0) > 0; })) {
    print_warning("the outline grew over the whole picture. Try another --force or a weaker --balloon.");
  } else if (has_left_its_mask(input.start, found)) {
    print_warning(
        "the outline has run far from the mask. Trace the object more closely, or try --force flow.");
  } else if (!found.settled) {
    print_warning("the outline had not come to rest. Start closer to the object, or give more --blur.");
  }
}

}  // namespace limber::apps
