#include "apps/track/run_track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <limber/error.hpp>
#include <limber/trackers/smoothing.hpp>
#include <opencv2/core/utility.hpp>

#include "apps/console.hpp"
#include "apps/input/track_input.hpp"
#include "apps/output/result_folder.hpp"
#include "apps/output/result_writer.hpp"
#include "apps/stopwatch.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/pipeline.hpp"
#include "apps/track/session.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

struct EarlyStop {
  std::string cause;
  std::exception_ptr error;
};

void stop_if_asked() {
  if (InterruptGuard::stop_requested()) {
    throw std::runtime_error("interrupted");
  }
}

/// Writes the first frame's result, then tracks and writes the other frames.
std::optional<EarlyStop> track_to_end(FrameSource& source, Session& session, ResultWriter& writer,
                                      int threads) {
  ProgressBar progress(source.frame_count());
  Pipeline pipeline(
      source, [&](const SceneFrame& frame) { writer.add(frame); }, threads);
  std::optional<EarlyStop> stop;
  while (!stop) {
    pipeline.write(session.latest());
    progress.advance();
    try {
      const std::optional<Frame> frame = pipeline.read();
      if (!frame) {
        break;
      }
      stop_if_asked();
      session.track(*frame);
    } catch (const std::exception& error) {
      stop = {error.what(), std::current_exception()};
    }
  }
  pipeline.flush();
  return stop;
}

std::vector<Frame> read_whole(FrameSource& source, const Frame& first, const std::filesystem::path& path) {
  constexpr std::size_t most_gib = 8;
  const std::size_t most_frames = (most_gib << 30U) / (first.color.total() * first.color.elemSize());
  std::vector<Frame> frames;
  for (std::optional<Frame> frame = first; frame; frame = source.next()) {
    frames.push_back(*frame);
    if (std::max(frames.size(), source.frame_count().value_or(0)) > most_frames) {
      reject(path, fmt::format("--smooth holds every frame, and its limit of {} GiB is {} frames of this "
                               "size. Cut or scale the recording, or leave out --smooth and --periodic.",
                               most_gib, most_frames));
    }
    stop_if_asked();
  }
  return frames;
}

/// No frame's result is final until the end, so a run that stops early has nothing to write.
void smooth_to_end(TrackInput& input, const Session& session, ResultWriter& writer,
                   const TrackSettings& settings) {
  const std::vector<Frame> frames = read_whole(input, session.latest().input, settings.source);
  const Stopwatch stopwatch;
  std::vector<std::vector<Result>> results;
  try {
    ProgressBar progress(2 * frames.size());
    const auto on_step = [&] {
      progress.advance();
      stop_if_asked();
    };
    results = track_and_smooth(frames, input.first_mask(), session.options(), {settings.periodic, on_step});
  } catch (const InputError& error) {
    reject(settings.source, error.what());
  }
  const double frame_ms = stopwatch.milliseconds() / static_cast<double>(frames.size());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    stop_if_asked();
    writer.add({index, frames[index], results[index], index == 0 ? session.latest().track_ms : frame_ms});
  }
}

}  // namespace

RunSummary run_track(const TrackSettings& request) {
  const Stopwatch stopwatch;
  TrackSettings settings = completed(request);
  cv::setNumThreads(std::min(settings.threads - Pipeline::own_threads(settings.threads), available_cores()));

  TrackInput input(settings);
  settings.recording.fps = input.fps();
  const InterruptGuard interrupt_guard;
  ResultFolder folder(settings.out, settings.overwrite, input.paths());
  Session session(input.next().value(), input.first_mask(), settings);
  ResultWriter writer(folder.draft(), settings, session.scene(), input.frame_count());
  std::optional<EarlyStop> stop;
  if (settings.smooth) {
    smooth_to_end(input, session, writer, settings);
  } else {
    stop = track_to_end(input, session, writer, settings.threads);
  }

  if (stop && folder.has_earlier_result()) {
    print_warning(
        fmt::format("the run stopped early, so the earlier result in {} stays.", settings.out.string()));
    std::rethrow_exception(stop->error);
  }
  RunSummary summary = writer.finish(
      {.stopped_by = stop ? stop->cause : "", .warnings = input.warnings(), .wall_s = stopwatch.seconds()});
  folder.publish();
  std::ranges::for_each(summary.outcome.warnings, print_warning);
  if (stop) {
    print_warning(
        fmt::format("the run stopped early: {} holds only the first {} frames, marked as incomplete.",
                    settings.out.string(), summary.frames));
    std::rethrow_exception(stop->error);
  }
  return summary;
}

}  // namespace limber::apps
