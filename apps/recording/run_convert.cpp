#include "apps/recording/run_convert.hpp"

#include <fmt/core.h>

#include "apps/console.hpp"
#include "apps/output/draft_folder.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/worker.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/layout.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

bool is_converted_picture(const fs::path& file) {
  return file.filename() == frame_file_name(number_in(file).value_or(0), ".png");
}

/// limber's own recordings have a timeline. One of `--record` has no PNG pictures, and is never replaced.
void require_replaceable(const fs::path& folder, bool overwrite) {
  for (const std::string_view part : recording_parts) {
    const fs::path path = folder / part;
    if (!fs::exists(fs::symlink_status(path))) {
      continue;
    }
    if (fs::is_symlink(path) || !fs::exists(folder / timeline_name) ||
        (fs::is_directory(path) && !std::ranges::all_of(list_folder(path), is_converted_picture))) {
      reject(path,
             "was not written by limber convert, so not even --overwrite replaces it. Give --out another "
             "folder.");
    }
    if (!overwrite) {
      reject(folder,
             "holds an earlier recording. Add --overwrite to replace it, or give --out another folder.");
    }
  }
}

struct Copied {
  std::size_t frames = 0;
  std::exception_ptr failure;
};

/// A camera ends only by Ctrl-C or by failing, and what it gave until then cannot be had again.
Copied copy_frames(ReelSource& source, const fs::path& folder) {
  constexpr std::size_t most_unwritten = 3;
  RecordingWriter writer(folder);
  ProgressBar progress(source.frame_count());
  Worker worker;
  Copied copied;
  for (;; ++copied.frames) {
    std::optional<Frame> frame;
    try {
      InterruptGuard::throw_if_requested();
      frame = source.next();
    } catch (const std::exception&) {
      if (!source.reel().is_live) {
        throw;
      }
      copied.failure = InterruptGuard::stop_requested() ? nullptr : std::current_exception();
    }
    if (!frame) {
      worker.wait_until_left(0);
      return copied;
    }
    worker.post([&writer, frame] { writer.write(*frame); });
    worker.wait_until_left(most_unwritten);
    progress.advance();
  }
}

}  // namespace

void remove_recording(const fs::path& folder) {
  for (const std::string_view part : recording_parts) {
    for (const std::string& name :
         fs::is_directory(folder / part) ? list_images(folder / part) : std::vector<std::string>()) {
      if (is_converted_picture(name)) {
        fs::remove(folder / part / name);
      }
    }
    std::error_code holds_other_files;
    fs::remove(folder / part, holds_other_files);
  }
}

void run_convert(const ConvertSettings& settings) {
  const RecordingOptions options = options_for(settings.input, 0);
  ReelSource source(open_source(settings.input, 0, options), options);
  const InterruptGuard interrupt_guard;
  DraftFolder folder(settings.out);
  folder.protect(settings.input.paths(), recording_parts);
  if (std::error_code absent;
      fs::equivalent(settings.out, settings.input.first(), absent) && !source.reel().frame_names.empty()) {
    reject(settings.out, "is the recording itself. Give --out another folder.");
  }
  require_replaceable(settings.out, settings.overwrite);

  const auto [frames, failure] = copy_frames(source, folder.draft());
  remove_recording(settings.out);
  for (const std::string_view part : recording_parts) {
    if (fs::exists(folder.draft() / part)) {
      fs::rename(folder.draft() / part, settings.out / part);
    }
  }
  std::ranges::for_each(source.warnings(), print_warning);
  print_note(fmt::format("Wrote {} frame{} to {}.", frames, frames == 1 ? "" : "s", settings.out.string()));
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace limber::apps
