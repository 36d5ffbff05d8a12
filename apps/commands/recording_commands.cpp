#include <fmt/core.h>

#include <iostream>
#include <limber/vision/cameras.hpp>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/console.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/settings.hpp"
#include "apps/track/worker.hpp"
#include "io/folders/output_folder.hpp"
#include "io/sources/description.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/folders/layout.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

struct ConvertSettings {
  SourceSettings input;
  std::filesystem::path out;
  bool overwrite = false;
  int threads = available_cores();
};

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

/// Unless it reaches the end of a recording, it throws and leaves the folder as it was.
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

std::string describe_devices() {
  std::string text;
  for (const CameraKind& kind : list_cameras()) {
    for (const auto& [name, description] : kind.devices) {
      text += fmt::format("{:24} {}\n", name, description);
    }
    if (kind.devices.empty()) {
      text += fmt::format("{:24} {}\n", kind.prefix,
                          !kind.absence.empty()    ? kind.absence
                          : kind.prefix == "ros2:" ? "`limber info ros2:` looks for a camera in the graph"
                                                   : "none is plugged in");
    }
  }
  return text;
}

}  // namespace

void add_source_options(CLI::App& command, SourceSettings& settings) {
  add(command, "--camera", "FILE", settings.cameras,
      "Intrinsics: from ROS, OpenCV, Kalibr, ORB-SLAM or Open3D, or a matrix");
  add(command, "--depth-scale", "N", settings.depth_scales,
      "Counts per metre of depth (default: the source's, or 1000)");
  add(command, "--color-topic", "NAME", settings.color_topics, "In a bag that has several");
  add(command, "--depth-topic", "NAME", settings.depth_topics, "The same for depth or clouds");
  add(command, "--size", "WxH", settings.size, "Of a camera's pictures (default: 640x480)");
}

void add_stretch_options(CLI::App& command, SourceSettings& settings) {
  command
      .add_option_function<std::string>(
          "--fps", [&settings](const std::string& text) { settings.fps = rate_of(text); },
          "Frames per second, such as 25 or 1/600 (default: the source's, or 30)")
      ->type_name("N");
  add(command, "--channel", "N", settings.channel,
      "The one to use, from 1; of a colour picture, red is the first");
  add(command, "--start", "WHEN", settings.start, "The first frame: such as 120, or 4.5s");
  add(command, "--end", "WHEN", settings.end, "The last frame");
  add(command, "--pose", "FILE", settings.poses,
      "The camera's pose in the world: one, or one for each frame");
  add(command, "--world", "NAME", settings.world, "In a bag, take the poses from tf, in this frame");
}

void add_info_command(CLI::App& program) {
  const auto settings = std::make_shared<SourceSettings>();
  CLI::App& command = *program.add_subcommand("info", "Say what a recording holds");
  add(command, "SOURCE", "", settings->sources, "A recording or a camera")->expected(1)->required();
  add_source_options(command, *settings);
  const auto as_json = std::make_shared<bool>();
  command.add_flag("--json", *as_json, "Print one JSON object");
  command.callback([settings, as_json] {
    const RecordingOptions options = options_for(*settings, 0);
    std::cout << io::describe_source(
        settings->first(), [&] { return open_source(*settings, 0, options); }, options, *as_json);
  });
}

void add_convert_command(CLI::App& program) {
  const auto settings = std::make_shared<ConvertSettings>();
  CLI::App& command =
      *program.add_subcommand("convert", "Write a recording as color/, depth/ and camera.yaml");
  add(command, "SOURCE", "", settings->input.sources, "A recording or a camera")->expected(1)->required();
  add(command, "--out", "DIR", settings->out, "The folder to write")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier conversion in DIR");
  add_source_options(command, settings->input);
  add_stretch_options(command, settings->input);
  add_threads_option(command, settings->threads);
  command.callback([settings] { run_convert(*settings); });
}

void add_devices_command(CLI::App& program) {
  program.add_subcommand("devices", "List the cameras that are plugged in")->callback([] {
    std::cout << describe_devices();
  });
}

}  // namespace limber::apps
