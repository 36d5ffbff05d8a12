#include "apps/recording/run_convert.hpp"

#include <fmt/core.h>

#include "apps/console.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/worker.hpp"
#include "io/folders/output_folder.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/folders/layout.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

struct Copied {
  std::size_t frames = 0;
  std::exception_ptr failure;
};

/// A camera ends only by Ctrl-C or by failing, and what it gave until then cannot be had again.
Copied copy_frames(recordings::RecordingSource& source, const fs::path& folder, int threads) {
  const std::size_t most_unwritten = threads > 1 ? 3 : 0;
  RecordingWriter writer(folder, RecordingWriter::Form::compact,
                         source.time_source() == recordings::time_sources::assumed);
  std::size_t first = 0;
  ProgressBar progress(source.frame_count());
  Worker worker;
  Copied copied;
  for (;; ++copied.frames) {
    std::optional<Frame> frame;
    try {
      InterruptGuard::throw_if_requested();
      frame = source.next();
    } catch (const std::exception&) {
      if (!source.stream().is_live) {
        throw;
      }
      copied.failure = InterruptGuard::stop_requested() ? nullptr : std::current_exception();
    }
    if (!frame) {
      worker.wait_until_left(0);
      return copied;
    }
    first = copied.frames == 0 ? frame->index : first;
    worker.post([&writer, frame, first] { writer.write(*frame, frame->index - first); });
    worker.wait_until_left(most_unwritten);
    progress.advance();
  }
}

}  // namespace

void run_convert(const ConvertSettings& settings) {
  cv::setNumThreads(std::clamp(settings.threads - 1, 1, available_cores()));
  const RecordingOptions options = options_for(settings.input, 0);
  recordings::RecordingSource source(open_source(settings.input, 0, options), options);
  const InterruptGuard interrupt_guard;
  if (std::error_code absent;
      fs::equivalent(settings.out, settings.input.first(), absent) && !source.stream().frame_files.empty()) {
    recordings::reject(settings.out, "is the recording itself. Give --out another folder.");
  }
  // A conversion without a list cannot be told from what a user's program recorded with RecordingWriter.
  io::OutputFolder folder(settings.out, {"conversion", recordings::is_image_name},
                          {recordings::recording_parts.begin(), recordings::recording_parts.end()},
                          settings.overwrite, settings.input.paths());

  const auto [frames, failure] = copy_frames(source, folder.draft(), settings.threads);
  folder.publish();
  std::ranges::for_each(source.warnings(), print_warning);
  print_note(fmt::format("Wrote {} frame{} to {}.", frames, frames == 1 ? "" : "s", settings.out.string()));
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace limber::apps
