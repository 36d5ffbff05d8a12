#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/io/result_writer.hpp>

#include "io/results/outputs.hpp"
#include "io/results/summary_json.hpp"
#include "io/stopwatch.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::io {

struct ResultWriter::State {
  template <typename DownOf>
  void begin(const SceneFrame& first, const TrackerOptions& tracked, DownOf down_of) {
    Scene scene{
        .is_video = !tracking::needs_depth(tracked.object),
        .has_landmarks = tracking::has_landmarks(tracked.object),
        .time_source = options.time_source,
        .fps = options.fps,
        .point_ids = options.point_ids,
        .settings_json = json_text(
            {{"source", options.source},
             {"object", tracked.object},
             {"model", tracked.model},
             {"physics", tracked.physics},
             {"points", tracked.points.empty() ? Json() : Json(tracked.points.size())},
             {"fps", options.time_source == recordings::time_sources::stamps ? Json() : Json(options.fps)},
             {"pixel_size_m", number_or_null(tracked.pixel_size_m)},
             {"gauge_px", number_or_null(tracked.gauge_px)}}),
        .extensometers = options.extensometers,
        .line_cuts = options.line_cuts,
        .pixel_size_m = tracked.pixel_size_m};
    warnings = scene.prepare_fields(first);
    for (std::size_t place = 0; options.point_ids.empty() && place < tracked.points.size(); ++place) {
      scene.point_ids.push_back(std::to_string(place));
    }
    if (scene.point_ids.size() != tracked.points.size()) {
      throw InputError(fmt::format("there are {} ids for {} points. Give one for each, or none.",
                                   scene.point_ids.size(), tracked.points.size()));
    }
    scene.describe(first.results, down_of);
    auto opened =
        std::make_unique<Outputs>(OutputPlan{.folder = folder,
                                             .overwrite = options.overwrite,
                                             .is_video = scene.is_video,
                                             .has_overlay_video = options.video,
                                             .has_mcap = options.mcap,
                                             .has_covariance = options.covariance,
                                             .has_material = tracked.learns_material,
                                             .has_fields = first.results.front().field != nullptr,
                                             .has_lineage = tracking::is_population(tracked.object)},
                                  std::vector<std::filesystem::path>{options.source});
    opened->begin(scene, first, std::nullopt);
    outputs = std::move(opened);
  }

  template <typename DownOf>
  void add(const Frame& frame, std::vector<Result> results, const TrackerOptions& tracked, DownOf down_of) {
    SceneFrame added{frames, frame, std::move(results)};
    added.input.index = std::max(frame.index, next_index);
    for (const Result& result : added.results) {
      std::ranges::for_each(result.timings, [&](const Measure& stage) { added.track_ms += stage.value; });
    }
    if (frames == 0) {
      begin(added, tracked, down_of);
    }
    writing().add(added);
    next_index = added.input.index + 1;
    ++frames;
  }

  [[nodiscard]] Outputs& writing() const {
    if (!outputs) {
      recordings::reject(folder, frames == 0 ? "there is no frame to write. Give at least one."
                                             : "this result is finished. Start another.");
    }
    return *outputs;
  }

  std::filesystem::path folder;
  ResultOptions options;
  Stopwatch stopwatch{};
  std::unique_ptr<Outputs> outputs{};
  std::vector<std::string> warnings{};
  std::size_t frames = 0;
  std::size_t next_index = 0;
};

ResultWriter::ResultWriter(std::filesystem::path folder, ResultOptions options)
    : state_(std::make_unique<State>(State{std::move(folder), std::move(options)})) {
  if (state_->folder.empty() || !(std::isnormal(state_->options.fps) && state_->options.fps > 0)) {
    throw InputError("a result needs a folder and a positive frame rate. Give both.");
  }
}

ResultWriter::ResultWriter(ResultWriter&&) noexcept = default;
ResultWriter& ResultWriter::operator=(ResultWriter&&) noexcept = default;
ResultWriter::~ResultWriter() = default;

void ResultWriter::add(const Frame& frame, const SceneTracker& tracker) {
  state_->add(frame, tracker.results(), tracker.options(), [&](int label) { return tracker.down(label); });
}

void ResultWriter::add(const Frame& frame, const Tracker& tracker) {
  constexpr int white = 255;  // As the command line has it for a mask of one object.
  std::vector<Result> results{tracker.result()};
  results.front().label = white;
  state_->add(frame, std::move(results), tracker.options(), [&](int /*label*/) { return tracker.down(); });
}

void ResultWriter::finish(std::vector<std::string> warnings) {
  warnings.insert(warnings.end(), state_->warnings.begin(), state_->warnings.end());
  state_->writing().finish({true, "", std::move(warnings), state_->stopwatch.seconds()});
  state_->outputs.reset();
}

}  // namespace limber::io
