#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <limber/vision/mask_io.hpp>
#include <memory>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/console.hpp"
#include "apps/control/demos.hpp"
#include "apps/track/run_track.hpp"
#include "io/folders/text_output.hpp"
#include "io/results/file_names.hpp"
#include "io/results/result_files.hpp"
#include "io/results/result_folder.hpp"
#include "simulation/accuracy.hpp"
#include "simulation/scenes.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/folders/layout.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/csv_reader.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;
using simulation::Accuracy;

constexpr std::string_view mask_file = "mask.png";
constexpr std::string_view truth_file = "truth.csv";

/// Writes the recording with its first mask and its truth. Returns what can score a run on it.
Accuracy record(simulation::SimulatedRecording& recording, int frames, const fs::path& folder) {
  RecordingWriter writer(folder);

  std::optional<simulation::SimulatedFrame> simulated = recording.next();
  write_mask(folder / mask_file, simulated.value().truth.mask);
  Accuracy accuracy(simulated->truth);

  io::TextOutput truth(folder / truth_file);
  truth.write("frame,id,visible,x,y,z\n");
  ProgressBar progress(frames);
  for (int frame = 0; simulated; ++frame, simulated = recording.next()) {
    writer.write(simulated->frame);
    int id = 0;
    for (const TrackedPoint& point : accuracy.landmarks(*simulated)) {
      const Eigen::Vector3d& position = point.position;
      truth.write(fmt::format("{},{},{:d},{:.6f},{:.6f},{:.6f}\n", frame, id++, point.visible, position.x(),
                              position.y(), position.z()));
    }
    progress.advance();
  }
  truth.close();
  return accuracy;
}

Accuracy record_in(const fs::path& place, simulation::SimulatedRecording& recording,
                   const DemoSettings& demo) {
  io::Parts parts{mask_file, truth_file};
  parts.insert(parts.end(), recordings::recording_parts.begin(), recordings::recording_parts.end());
  io::OutputFolder folder(place, {"demo", recordings::is_image_name}, parts, demo.overwrite, {});
  print_note(fmt::format("Simulating and recording a {} for {} frames.",
                         recordings::lower_case(demo.scene.object), demo.scene.frames));
  Accuracy accuracy = record(recording, demo.scene.frames, folder.draft());
  folder.publish();
  return accuracy;
}

/// The points of each frame, in the order of their rows.
std::vector<std::vector<TrackedPoint>> read_tracks(const fs::path& file) {
  recordings::CsvReader table(file, {{"frame", "visible", "x", "y", "z"}});
  std::vector<std::vector<TrackedPoint>> frames;
  while (table.next_row()) {
    frames.resize(table.index("frame") + 1);
    frames.back().push_back({{table.number("x"), table.number("y"), table.number("z")},
                             Eigen::Vector2d::Zero(),
                             table.index("visible") != 0});
  }
  return frames;
}

void run_demo(const DemoSettings& demo) {
  const fs::path source = demo.out / "recording";
  const TrackSettings settings = completed({.input = {{source}},
                                            .object = simulation::kind_in(demo.scene.object),
                                            .mask = source / mask_file,
                                            .out = demo.out,
                                            .points = source / truth_file,
                                            .threads = demo.threads,
                                            .overwrite = demo.overwrite});
  simulation::SimulatedRecording recording(demo.scene);
  {
    const io::ResultFolder refuses_before_the_work(
        demo.out, io::ResultFiles::parts_for(output_plan(settings)), demo.overwrite, {});
  }
  Accuracy accuracy = record_in(source, recording, demo);
  print_note(fmt::format(
      "Tracking it, as this would:\n  limber track {} --object {} --mask {} --points {} --out DIR",
      source.string(), settings.object, settings.mask.string(), settings.points.string()));
  run_track(settings);

  const auto truth = read_tracks(source / truth_file);
  const auto tracked = read_tracks(demo.out / io::file_names::points);
  for (std::size_t frame = 1; frame < truth.size(); ++frame) {
    accuracy.add(truth[frame], tracked.at(frame));
  }
  std::cout
      << fmt::format(
             "Mean error against the truth: {:.1f} mm, and {:.1f} mm where hidden. Standing still would "
             "give {:.1f} mm.",
             1000 * accuracy.error_m(), 1000 * accuracy.hidden_error_m(), 1000 * accuracy.standing_still_m())
      << std::endl;
}

/// A flag that would be ignored is refused, since the user expects something of it.
void require_flags_to_suit_demo(const CLI::App& command, const std::string& what) {
  const bool steers = what == "plan" || what == "servo";
  for (const auto& [flag, suits] : {std::pair("--object", steers || what == "track"),
                                    {"--frames", !steers && what != "pinch"},
                                    {"--goals", steers},
                                    {"--seed", what != "pinch"}}) {
    if (!suits && command.count(flag) > 0) {
      throw InputError(fmt::format("{} means nothing to the demo {}. Leave it out.", flag, what));
    }
  }
}

}  // namespace

void add_demo_command(CLI::App& program) {
  const auto demo = std::make_shared<DemoSettings>();
  CLI::App& command = *program.add_subcommand("demo", "Try limber on a simulation of its own, and report");
  command.add_option("WHAT", demo->what, "track (default), knot, shirt, plan, servo, tripod or pinch")
      ->type_name("")
      ->transform(
          CLI::IsMember({"track", "knot", "shirt", "plan", "servo", "tripod", "pinch"}, CLI::ignore_case)
              .description(""));
  command.add_option("--out", demo->out, "The folder for the recording and the result")
      ->type_name("DIR")
      ->required();
  command.add_option("--object", demo->scene.object, "rope, cloth or solid (default: rope)")
      ->type_name("KIND");
  command.add_option("--frames", demo->scene.frames, "Fewer make the action faster (default: 120)")
      ->type_name("N")
      ->check(CLI::Range(2, 10000).description(""));
  command.add_option("--goals", demo->goals, "How many goals to plan or servo for (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(1, 1000).description(""));
  command.add_option("--seed", demo->scene.seed, "Of the noise and of the first goal (default: 1)")
      ->type_name("N");
  command.add_flag("--overwrite", demo->overwrite, "Replace an earlier demo in DIR");
  add_threads_option(command, demo->threads);
  command.callback([demo, &command] {
    cv::setNumThreads(std::min(demo->threads, available_cores()));
    require_flags_to_suit_demo(command, demo->what);
    const bool is_scene = simulation::kind_in(demo->what) != demo->what;
    demo->scene.object = is_scene ? demo->what : demo->scene.object;
    if (is_scene || demo->what == "track") {
      run_demo(*demo);
    } else {
      run_control_demo(*demo);
    }
  });
}

}  // namespace limber::apps
