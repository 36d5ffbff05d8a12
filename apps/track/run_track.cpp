#include "apps/track/run_track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <iostream>
#include <limber/error.hpp>
#include <limber/trackers/smoothing.hpp>
#include <limber/vision/cameras.hpp>
#include <opencv2/core/utility.hpp>

#include "apps/console.hpp"
#include "apps/track/graph_link.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/pipeline.hpp"
#include "apps/track/track_input.hpp"
#include "apps/window/viewer.hpp"
#include "io/results/file_names.hpp"
#include "io/results/json_line.hpp"
#include "io/results/outputs.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

struct EarlyStop {
  std::string cause;
  std::exception_ptr error;
  bool is_wanted = false;
};

/// Returns whether it did.
bool restart_if_marked(GraphLink& graph, io::TrackingSession& session) try {
  if (const cv::Mat labels = graph.take_marks(session.latest().input); !labels.empty()) {
    session.restart(labels);
    print_note(fmt::format("Started again from a new mark in frame {}.", session.latest().input.index));
    return true;
  }
  return false;
} catch (const InputError& error) {
  print_warning(fmt::format("the new mark cannot be used: {}", error.what()));
  return false;
}

/// Shows, streams and writes the first frame's result, then tracks the other frames and does the same.
std::optional<EarlyStop> track_to_end(TrackInput& input, io::TrackingSession& session, io::Outputs& outputs,
                                      Viewer* viewer, GraphLink* graph, const TrackSettings& settings) {
  ProgressBar progress(input.frame_count());
  std::optional<LiveFeed> feed;
  if (is_live(settings)) {
    feed.emplace(input, InterruptGuard::stop_requested);
  }
  Pipeline pipeline(
      feed ? static_cast<FrameSource&>(*feed) : input,
      [&](const io::SceneFrame& frame) { outputs.add(frame); }, settings.threads, feed.has_value());
  std::optional<io::KeyFrames> key_frames;
  const auto learn_objects = [&] {
    if (settings.network_read) {
      key_frames.emplace(*settings.network_read, session.latest().input, session.latest().results,
                         session.options(), feed.has_value());
    }
  };
  learn_objects();
  std::optional<EarlyStop> stop;
  const auto stream_latest = [&] {
    if (graph != nullptr) {
      graph->publish(session);
    }
    if (settings.stream && !(std::cout << io::json_line(session.scene(), session.latest()) << std::flush)) {
      InterruptGuard::request_stop();  // Whoever read it has had enough.
    }
  };
  while (!stop) {
    stream_latest();
    if (const cv::Mat correction =
            viewer != nullptr ? viewer->show(session.scene(), session.latest()) : cv::Mat();
        !correction.empty()) {
      session.correct(correction);
      learn_objects();
      stream_latest();
    }
    pipeline.write(session.latest());
    progress.advance();
    try {
      const std::optional<Frame> frame = pipeline.read();
      InterruptGuard::throw_if_requested();
      if (!frame) {
        break;
      }
      session.track(*frame, feed ? feed->arrival() : std::nullopt, key_frames ? &*key_frames : nullptr);
      if (graph != nullptr && restart_if_marked(*graph, session)) {
        learn_objects();
      }
    } catch (const std::exception& error) {
      stop = {error.what(), std::current_exception(), InterruptGuard::stop_requested()};
    }
  }
  pipeline.flush();
  return stop;
}

std::vector<Frame> read_whole(FrameSource& source, const io::SceneFrame& start,
                              const std::filesystem::path& path) {
  constexpr std::size_t most_gib = 8;
  const Frame& first = start.input;
  std::size_t frame_bytes = first.color.total() * first.color.elemSize();
  for (const Result& result : start.results) {
    frame_bytes += result.field ? result.field->samples.size() * sizeof(FieldSample) : 0;
  }
  const std::size_t most_frames = (most_gib << 30U) / frame_bytes;
  std::vector<Frame> frames;
  for (std::optional<Frame> frame = first; frame; frame = source.next()) {
    frames.push_back(*frame);
    if (std::max(frames.size(), source.frame_count().value_or(0)) > most_frames) {
      recordings::reject(
          path, fmt::format("--smooth holds every frame, and its limit of {} GiB is {} frames of this "
                            "size. Cut or scale the recording, or leave out --smooth and --periodic.",
                            most_gib, most_frames));
    }
    InterruptGuard::throw_if_requested();
  }
  return frames;
}

/// No frame's result is final until the end, so a run that stops early has nothing to write.
void smooth_to_end(TrackInput& input, const io::TrackingSession& session, io::Outputs& outputs,
                   const TrackSettings& settings) {
  const std::vector<Frame> frames = read_whole(input, session.latest(), settings.input.first());
  const io::Stopwatch stopwatch;
  std::vector<std::vector<Result>> results;
  try {
    ProgressBar progress(2 * frames.size());
    const auto on_step = [&] {
      progress.advance();
      InterruptGuard::throw_if_requested();
    };
    results = track_and_smooth(frames, input.first_mask(), session.options(), {settings.periodic, on_step});
  } catch (const InputError& error) {
    recordings::reject(settings.input.first(), error.what());
  }
  const double frame_ms = stopwatch.milliseconds() / static_cast<double>(frames.size());
  for (std::size_t place = 0; place < frames.size(); ++place) {
    InterruptGuard::throw_if_requested();
    outputs.add({place, frames[place], results[place], place == 0 ? session.latest().track_ms : frame_ms});
  }
}

/// A length with no unit is in metres, which is easily forgotten.
std::string describe_scale(const TrackerOptions& options, const TrackInput& input) {
  if (const std::optional<double> size_m = options.pixel_size_m) {
    const bool is_small = *size_m < 1e-4;
    return fmt::format("A pixel is {:.4g} {} wide, and frames are {:.4g} s apart.\n",
                       *size_m * (is_small ? 1e6 : 1e3), is_small ? "um" : "mm", 1 / input.fps());
  }
  const std::optional<double> stated_m = input.source().stream().sampling.pixel_size_m;
  return stated_m
             ? fmt::format("Measures are in pixels. For the file's own scale, give --pixel-size {:.6g}um.\n",
                           1e6 * *stated_m)
             : "";
}

}  // namespace

void run_track(const TrackSettings& request) {
  const io::Stopwatch stopwatch;
  TrackSettings settings = completed(request);
  cv::setNumThreads(std::min(settings.threads - Pipeline::own_threads(settings.threads), available_cores()));
  if (!settings.record.empty()) {
    Recorder::require_free(settings.record);
  }
  const std::unique_ptr<Viewer> viewer = settings.show ? std::make_unique<Viewer>(settings) : nullptr;

  const auto graph =
      settings.publish || settings.input.is_graph() ? std::make_unique<GraphLink>(settings) : nullptr;
  TrackInput input(settings);
  io::Outputs outputs(output_plan(settings), input.paths());
  const InterruptGuard interrupt_guard;
  input.mark(viewer.get());
  settings.input.fps = input.fps();
  settings.depth_counts_per_m =
      input.first().depth.depth() == CV_16U ? std::optional(input.first().depth_counts_per_m) : std::nullopt;
  io::TrackingSession session = start_session(input, settings);
  outputs.begin(session.scene(), session.latest(), input.frame_count());
  input.start_recording();
  std::optional<EarlyStop> stop;
  io::RunSummary summary;
  const auto outcome = [&](bool is_complete, const std::string& cause) -> io::Outcome {
    std::vector<std::string> warnings = input.warnings();
    std::ranges::copy(session.warnings(), std::back_inserter(warnings));
    std::ranges::copy(session.idle_edits(), std::back_inserter(warnings));
    std::ranges::copy(input.idle_grippers(session.has_held()), std::back_inserter(warnings));
    for (const int camera : session.tracker().idle_cameras()) {
      warnings.push_back(
          fmt::format("{}: this camera never found the object. Check that its pose leads from the camera to "
                      "the world, and not back.",
                      settings.input.sources.at(camera + 1).string()));
    }
    std::map<int, HandEye> hand_eyes;
    for (const Result& result : session.latest().results) {
      hand_eyes[result.label] = session.tracker().hand_eye(result.label);
    }
    return {is_complete, cause, warnings, stopwatch.seconds(), hand_eyes};
  };
  try {
    if (settings.smooth) {
      smooth_to_end(input, session, outputs, settings);
    } else {
      stop = track_to_end(input, session, outputs, viewer.get(), graph.get(), settings);
    }
    input.finish_recording();

    // A live run has no last frame to reach, and cannot be repeated.
    const bool is_complete = !stop || is_live(settings);
    if (!is_complete && outputs.would_replace()) {
      print_warning(
          fmt::format("the run stopped early, so the earlier result in {} stays.", settings.out.string()));
      std::rethrow_exception(stop->error);
    }
    summary = outputs.finish(outcome(is_complete, stop ? stop->cause : ""));
  } catch (const std::exception& error) {
    outputs.abandon(outcome(false, error.what()));
    throw;
  }
  const bool is_complete = summary.outcome.is_complete;
  std::ranges::for_each(summary.outcome.warnings, print_warning);
  if (stop && !(is_complete && stop->is_wanted)) {
    if (!settings.out.empty()) {
      print_warning(fmt::format("the run stopped early: {} holds only the first {} frames{}.",
                                settings.out.string(), summary.frames,
                                is_complete ? "" : ", marked as incomplete"));
    }
    std::rethrow_exception(stop->error);
  }
  print_note(io::describe(summary, settings.object, input.fps()) + describe_scale(session.options(), input) +
             (settings.out.empty() ? "There is no --out, so no result was kept."
                                   : fmt::format("Open {} to see the result.",
                                                 (settings.out / io::file_names::report).string())));
}

}  // namespace limber::apps
