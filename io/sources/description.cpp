#include "io/sources/description.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "core/numbers.hpp"
#include "io/results/summary.hpp"
#include "io/results/summary_json.hpp"
#include "vision/observation.hpp"
#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/calibration/plausibility.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/ros/topics.hpp"

namespace limber::io {
namespace {

/// Each fact, for a program and for a person.
struct Facts {
  Json json;
  std::string text;

  void add(std::string_view name, const std::string& words, const Json& fields) {
    text += fmt::format("{:9}{}\n", fmt::format("{}:", name), words);
    json.update(fields);
  }
};

/// Goes through a short recording, and otherwise relies on what it states.
void add_length(Facts& facts, const recordings::RawStream& stream, recordings::LazyFrameQueue& lazy_frames,
                double first_s, double fps) {
  const std::size_t most_counted = stream.is_live ? 0 : stream.frame_files.empty() ? 150 : SIZE_MAX;
  std::size_t counted = 1;
  double last_s = first_s;
  for (; counted < most_counted && lazy_frames.peek() != nullptr; ++counted) {
    last_s = lazy_frames.take()->time_s;
  }
  const bool is_exact = !stream.is_live && !lazy_frames.take();
  if (!is_exact && !stream.count) {
    facts.add("frames", fmt::format("{:.4g} a second", fps), {{"frames", nullptr}, {"fps", fps}});
    return;
  }
  const std::size_t frames = is_exact ? counted : std::max(*stream.count, counted);
  const double duration_s = (last_s - first_s) + static_cast<double>(frames - counted + 1) / fps;
  facts.add("frames",
            fmt::format("{}{}, at {:.4g} a second, over {:.2f} s", is_exact ? "" : "about ", frames, fps,
                        duration_s),
            {{"frames", frames}, {"frames_are_exact", is_exact}, {"fps", fps}, {"duration_s", duration_s}});
}

void add_timing(Facts& facts, const recordings::RawStream& stream, double fps) {
  facts.add("times",
            stream.time_source == recordings::time_sources::assumed
                ? "assumed. " + assumed_rate(fps)
                : fmt::format("from the {}", stream.time_source),
            {{"time_source", stream.time_source}});
}

void add_sampling(Facts& facts, const recordings::Sampling& sampling) {
  if (const std::optional<double> size_m = sampling.pixel_size_m) {
    facts.add(
        "pixel",
        fmt::format("{0:.6g} um wide; --pixel-size {0:.6g}um gives measures in SI units", 1e6 * *size_m),
        {{"pixel_size_m", *size_m}});
  }
  if (sampling.channels > 1) {
    facts.add("channel", fmt::format("one of {}, which --channel picks", sampling.channels),
              {{"channels", sampling.channels}});
  }
  if (sampling.slices > 1) {
    facts.add("slices",
              fmt::format("{} in each frame, which --object cells takes as a volume", sampling.slices),
              {{"slices", sampling.slices}});
  }
}

/// What would stop a run is no reason to tell nothing.
void check_geometry(Frame& first, const RecordingOptions& options, const recordings::RawStream& stream) try {
  if (first.depth.type() == CV_32FC1 && !stream.draws_clouds) {
    first.depth =
        first.depth / recordings::float_counts_per_m(first.depth, options.depth_counts_per_m, stream);
  }
  if (stream.rig.color) {
    static_cast<void>(recordings::fitted_to(first.size(), *stream.rig.color, stream));
  }
} catch (const InputError& error) {
  (*stream.warnings)["geometry"] = error.what();
}

void add_color(Facts& facts, const cv::Mat& color) {
  if (color.empty()) {
    facts.add("colour", "none", {{"color", nullptr}});
    return;
  }
  facts.add("colour",
            fmt::format("{}, {}, {} bits", recordings::size_text(color.size()),
                        color.channels() == 1 ? "grey" : "RGB", 8 * color.elemSize1()),
            {{"color",
              {{"width", color.cols},
               {"height", color.rows},
               {"channels", color.channels()},
               {"bits", 8 * color.elemSize1()}}}});
}

void add_depth(Facts& facts, const Frame& frame, const recordings::Rig& rig) {
  if (frame.depth.empty()) {
    facts.add("depth", "none", {{"depth", nullptr}});
    return;
  }
  const bool is_counted = frame.depth.depth() == CV_16U;
  cv::Mat1f depth_m;
  frame.depth.convertTo(depth_m, CV_32F, is_counted ? 1 / frame.depth_counts_per_m : 1);
  std::vector<float> known = vision::depths_under(depth_m < 1e6, depth_m);
  const double share = static_cast<double>(known.size()) / static_cast<double>(depth_m.total());
  facts.add(
      "depth",
      fmt::format("{}, {}{}; in the first frame {:.0f}% is known, mostly {:.2f} to {:.2f} m",
                  recordings::size_text(depth_m.size()),
                  is_counted ? fmt::format("{:g} counts a metre", frame.depth_counts_per_m) : "in metres",
                  rig.depth ? ", which limber aligns to colour" : "", 100 * share, quantile(known, 0.05),
                  quantile(known, 0.95)),
      {{"depth",
        {{"width", depth_m.cols},
         {"height", depth_m.rows},
         {"counts_per_m", is_counted ? Json(frame.depth_counts_per_m) : Json()},
         {"is_aligned", !rig.depth},
         {"known_share", share}}}});
}

void add_camera(Facts& facts, const std::optional<recordings::Calibration>& calibration) {
  if (!calibration) {
    facts.add("camera", "not known; depth needs --camera", {{"camera", nullptr}});
    return;
  }
  const auto& [fx, fy, cx, cy] = calibration->camera;
  const bool distorts = calibration->lens.distorts();
  facts.add("camera",
            fmt::format("fx {:.6g}, fy {:.6g}, cx {:.6g}, cy {:.6g}{}", fx, fy, cx, cy,
                        distorts ? ", with distortion that limber undoes" : ""),
            {{"camera", {{"fx", fx}, {"fy", fy}, {"cx", cx}, {"cy", cy}, {"distorts", distorts}}}});
}

void gather(Facts& facts, recordings::RawStream stream, const RecordingOptions& options) {
  recordings::LazyFrameQueue lazy_frames(std::move(stream.lazy_frames));
  const double fps = stream.fps ? *stream.fps : lazy_frames.fps();
  const std::optional<recordings::LazyFrame> lazy_frame = lazy_frames.take();
  if (!lazy_frame) {
    throw recordings::Malformed("it has no whole frame");
  }
  Frame first = lazy_frame->decode();
  first.depth_counts_per_m = options.depth_counts_per_m.value_or(first.depth_counts_per_m);
  if (!options.camera.empty() && !stream.has_read_camera) {
    recordings::read_camera(options.camera).calibrate(stream);
  }
  check_geometry(first, options, stream);
  facts.add("format", stream.format, {{"format", stream.format}});
  add_length(facts, stream, lazy_frames, lazy_frame->time_s, fps);
  add_timing(facts, stream, fps);
  add_color(facts, first.color);
  add_sampling(facts, stream.sampling);
  add_depth(facts, first, stream.rig);
  add_camera(facts, stream.rig.color);
  for (const std::string& note : stream.notes) {
    facts.text += note + '\n';
  }
  facts.json["notes"] = stream.notes;
  facts.json["warnings"] = Json::array();
  for (const auto& [subject, warning] : *stream.warnings) {
    facts.add("warning", warning, Json::object());
    facts.json["warnings"].push_back(warning);
  }
}

}  // namespace

std::string describe_source(const std::filesystem::path& name,
                            const std::function<recordings::RawStream()>& open,
                            const RecordingOptions& options, bool as_json) {
  Facts facts{{{"format_version", 1}}, {}};
  try {
    gather(facts, open(), options);
  } catch (const recordings::ros::TopicsUnclear& choice) {
    facts = {{{"format_version", 1}, {"notes", {choice.what()}}}, choice.what() + std::string("\n")};
  } catch (const recordings::Malformed& error) {
    recordings::reject(name, fmt::format("cannot be read: {}. Use a sound copy.", error.what()));
  }
  return as_json ? json_text(facts.json) : facts.text;
}

}  // namespace limber::io
