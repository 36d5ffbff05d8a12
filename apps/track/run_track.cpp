#include "apps/track/run_track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <limber/error.hpp>
#include <opencv2/core/utility.hpp>

#include "apps/console.hpp"
#include "apps/input/track_input.hpp"
#include "apps/output/result_folder.hpp"
#include "apps/output/result_writer.hpp"
#include "apps/stopwatch.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/pipeline.hpp"
#include "apps/track/session.hpp"

namespace limber::apps {
namespace {

struct EarlyStop {
  std::string cause;
  std::exception_ptr error;
};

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
      if (InterruptGuard::stop_requested()) {
        throw std::runtime_error("interrupted");
      }
      session.track(*frame);
    } catch (const std::exception& error) {
      stop = {error.what(), std::current_exception()};
    }
  }
  pipeline.flush();
  return stop;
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
  const std::optional<EarlyStop> stop = track_to_end(input, session, writer, settings.threads);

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
