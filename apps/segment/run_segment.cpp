#include "apps/segment/run_segment.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <limber/error.hpp>
#include <opencv2/core.hpp>

#include "apps/console.hpp"
#include "apps/track/settings.hpp"
#include "core/numbers.hpp"
#include "io/results/file_names.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/segmentation_files.hpp"
#include "io/results/summary_json.hpp"
#include "io/sources/slices.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

bool are_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

StartBox start_box(const std::vector<double>& numbers, bool is_stack) {
  if (!are_finite(numbers) || (numbers.size() != 4 && !(is_stack && numbers.size() == 6))) {
    throw InputError(fmt::format(
        "--box {} is no box. Give left,top,width,height, or in a stack left,top,slice,width,height,slices.",
        fmt::join(numbers, ",")));
  }
  const std::size_t axes = numbers.size() / 2;
  const auto whole = [&](std::size_t i) { return nearest_int(numbers[i]); };
  return {{whole(0), whole(1), whole(axes), whole(axes + 1)},
          axes == 3 ? cv::Range(whole(2), whole(2) + whole(5)) : cv::Range::all()};
}

StartCircle start_circle(const std::vector<double>& numbers, bool is_stack) {
  if (!are_finite(numbers) || (numbers.size() != 3 && !(is_stack && numbers.size() == 4))) {
    throw InputError(fmt::format("--circle {} is no circle. Give u,v,radius, or in a stack u,v,slice,radius.",
                                 fmt::join(numbers, ",")));
  }
  return {{numbers[0], numbers[1]},
          numbers.back(),
          numbers.size() == 4 ? std::optional(numbers[2]) : std::nullopt};
}

SegmentStart start_of(const SegmentSettings& settings, bool is_stack) {
  if (std::ranges::count(std::array{settings.box.empty(), settings.circle.empty(), settings.mask.empty()},
                         false) != 1) {
    throw InputError("the object must be marked in one way. Give --box, --circle or --mask.");
  }
  if (!settings.mask.empty()) {
    return io::read_slice_masks(settings.mask, print_warning);
  }
  return settings.box.empty() ? SegmentStart(start_circle(settings.circle, is_stack))
                              : start_box(settings.box, is_stack);
}

SegmentOptions segment_options(const SegmentSettings& settings) {
  SegmentOptions options = settings.fit;
  options.model = settings.model == "snake"     ? SegmentModel::snake
                  : settings.model == "simplex" ? SegmentModel::simplex
                                                : SegmentModel::level_set;
  options.force = settings.force == "edge"   ? SegmentForce::edge
                  : settings.force == "flow" ? SegmentForce::flow
                                             : SegmentForce::region;
  options.pixel_size_m = length_m("--pixel-size", settings.pixel_size);
  options.slice_spacing_px =
      options.pixel_size_m && !settings.slice_spacing.ends_with("px")
          ? length_m("--slice-spacing", settings.slice_spacing).value_or(*options.pixel_size_m) /
                *options.pixel_size_m
          : length_px("--slice-spacing", settings.slice_spacing, "").value_or(1);
  return options;
}

std::string to_json(const SegmentSettings& settings, const Segmentation& found, double fit_cpu_ms) {
  io::Json json = io::summary_head(true);
  json["slices"] = found.masks.size();
  json["settled"] = found.settled;
  json["fit_cpu_ms"] = io::to_4_places(fit_cpu_ms);
  for (const Measure& measure : found.measures) {
    json["measures"][std::string(measure.name)] = measure.value;
  }
  json["settings"] = {{"source", settings.source.string()},
                      {"box", settings.box},
                      {"circle", settings.circle},
                      {"mask", io::text_or_null(settings.mask)},
                      {"model", settings.model},
                      {"force", settings.force},
                      {"balloon", io::number_or_null(settings.fit.balloon)},
                      {"smoothness", io::number_or_null(settings.fit.smoothness_px)},
                      {"blur", io::number_or_null(settings.fit.blur_px)},
                      {"pixel_size", io::text_or_null(settings.pixel_size)},
                      {"slice_spacing", io::text_or_null(settings.slice_spacing)}};
  return io::json_text(json);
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
  SegmentOptions options = segment_options(settings);
  const io::Slices slices = io::read_slices(settings.source, settings.mask, print_warning, settings.channel);
  const bool is_stack = slices.images.size() > 1;
  const SegmentStart start = slices.placed(start_of(settings, is_stack));
  if (is_stack && settings.slice_spacing.empty()) {
    options.slice_spacing_px = slices.spacing_px.value_or(1);
  } else if (!is_stack && !settings.slice_spacing.empty()) {
    recordings::reject(settings.source, "is one picture, not a stack. Leave out --slice-spacing.");
  }
  io::ResultFolder folder(
      settings.out, {io::file_names::masks, is_stack ? io::file_names::meshes : io::file_names::outlines},
      settings.overwrite, io::with_images({settings.source, settings.mask}));
  const std::clock_t began = std::clock();
  Segmentation found;
  try {
    found = segment(slices.images, start, options);
  } catch (const InputError& error) {
    recordings::reject(settings.source, error.what());
  }
  const double fit_cpu_ms = 1000.0 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  io::write_segmentation(folder.draft(), found, options.pixel_size_m.value_or(1));
  folder.publish(to_json(settings, found, fit_cpu_ms));

  for (const Measure& measure : found.measures) {
    std::cout << fmt::format("{} {:.6g}\n", measure.name, measure.value);
  }
  if (slices.pixel_size_m && settings.pixel_size.empty()) {
    print_note(fmt::format(
        "Measures are in widths of a pixel. For the file's own scale, give --pixel-size {:.6g}um.",
        1e6 * *slices.pixel_size_m));
  }
  if (is_stack && !settings.pixel_size.empty() && settings.slice_spacing.empty() && !slices.spacing_px) {
    print_warning("the slices were taken to be one pixel apart. If they are not, give --slice-spacing.");
  }
  if (found.mesh.vertices.size() == 0) {
    print_warning(
        "no outline is left. Start closer to the object, or try another --force or a weaker --balloon.");
  } else if (std::ranges::none_of(found.masks,
                                  [](const cv::Mat1b& mask) { return cv::countNonZero(mask == 0) > 0; })) {
    print_warning("the outline grew over the whole picture. Try another --force or a weaker --balloon.");
  } else if (has_left_its_mask(start, found)) {
    print_warning(
        "the outline has run far from the mask. Trace the object more closely, or try --force flow.");
  } else if (!found.settled) {
    print_warning("the outline had not come to rest. Start closer to the object, or give more --blur.");
  }
}

}  // namespace limber::apps
