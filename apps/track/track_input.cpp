#include "apps/track/track_input.hpp"

#include <fmt/core.h>

#include <limber/io/tables.hpp>
#include <limber/vision/mask_io.hpp>

#include "apps/track/marks.hpp"
#include "apps/window/viewer.hpp"
#include "io/results/summary_json.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/recordings/folders/layout.hpp"

namespace limber::apps {
namespace {

std::deque<io::CameraInput> open_cameras(const TrackSettings& settings) {
  std::deque<io::CameraInput> cameras;
  for (std::size_t place = 0; place < settings.input.sources.size(); ++place) {
    RecordingOptions options = options_for(settings.input, place);
    options.with_depth = !is_video(settings);
    options.with_planes = is_population(settings);
    options.slice_spacing_px = length_px("--slice-spacing", settings.slice_spacing, settings.pixel_size);
    options.not_a_frame = settings.mask;
    cameras.emplace_back(open_source(settings.input, place, options), options, settings.object,
                         value_for(settings.ignore, place));
  }
  return cameras;
}

TrackerOptions options_of(const TrackSettings& settings) {
  return {.object = settings.object,
          .model = settings.model,
          .physics = settings.physics,
          .shape = settings.shape_read,
          .down = down_of(settings),
          .length_m = length_m("--length", settings.length),
          .pixel_size_m = length_m("--pixel-size", settings.pixel_size),
          .grows = settings.grows,
          .particles = settings.particles,
          .material = settings.material_read,
          .learns_material = settings.calibrate,
          .gauge_px = length_px("--gauge", settings.gauge, settings.pixel_size),
          .edits = settings.edits.empty() ? LineageEdits() : io::read_edits(settings.edits)};
}

/// A tracker knows no file or flag, so this lists all that it was started with.
std::string describe_start(const TrackSettings& settings) {
  return fmt::format(
      "--object {}, {}{}{}{}", settings.object,
      !is_marked(settings) && is_population(settings) ? "no --mask"
      : settings.mask.empty()                         ? "the object marked"
                                                      : "--mask " + settings.mask.string(),
      settings.points.empty() ? "" : ", --points " + settings.points.string(),
      settings.shape.empty() ? "" : ", --shape " + settings.shape.string(),
      settings.depth_counts_per_m ? fmt::format(" and --depth-scale {}", *settings.depth_counts_per_m) : "");
}

std::vector<std::string> doubts_about_source(const TrackSettings& settings,
                                             const recordings::RawStream& stream) {
  std::vector<std::string> doubts;
  const auto compare = [&](std::optional<double> given, std::optional<double> stated,
                           std::string_view words) {
    constexpr double rounding = 0.02;
    if (given && stated && std::abs(*given / *stated - 1) > rounding) {
      doubts.push_back(stream.path.string() + fmt::format(fmt::runtime(words), *stated, *given));
    }
  };
  compare(length_m("--pixel-size", settings.pixel_size), stream.sampling.pixel_size_m,
          " says that a pixel is {:.4g} m wide, and --pixel-size {:.4g} m, which was used.");
  compare(settings.input.fps, stream.states_rate ? stream.fps : std::nullopt,
          " says {:.4g} frames a second, and --fps {:.4g}, which was used.");
  if (tracking::has_field(settings.object) && stream.is_lossy) {
    doubts.push_back(fmt::format(
        "{} is compressed with loss, which moves its texture, so strains under 1% are further off than their "
        "standard deviations say. For those, record TIFF or PNG images.",
        stream.path.string()));
  }
  return doubts;
}

/// Null, the only one, or a list.
template <typename Value>
io::Json one_or_more(const std::vector<Value>& values) {
  return values.empty() ? io::Json() : values.size() == 1 ? io::Json(values.front()) : io::Json(values);
}

/// The arguments with their defaults filled in, for summary.json.
std::string settings_json(const TrackSettings& settings, std::optional<double> pixel_size_m) {
  const SourceSettings& input = settings.input;
  return io::json_text(
      {{"source", one_or_more(input.sources)},
       {"object", settings.object},
       {"model", settings.model},
       {"physics", settings.physics},
       {"material", io::text_or_null(settings.material)},
       {"calibrate", settings.calibrate},
       {"mask", io::text_or_null(settings.mask)},
       {"boxes", settings.boxes},
       {"clicks", settings.clicks},
       {"not", settings.excluded},
       {"select", settings.select},
       {"network", io::text_or_null(settings.network)},
       {"points", io::text_or_null(settings.points)},
       {"grippers", io::text_or_null(settings.grippers)},
       {"masks", io::text_or_null(settings.masks)},
       {"corrections", io::text_or_null(settings.corrections)},
       {"edits", io::text_or_null(settings.edits)},
       {"channel", input.channel ? io::Json(*input.channel) : io::Json()},
       {"slice_spacing", io::text_or_null(settings.slice_spacing)},
       {"shape", io::text_or_null(settings.shape)},
       {"camera", one_or_more(input.cameras)},
       {"color_topic", one_or_more(input.color_topics)},
       {"depth_topic", one_or_more(input.depth_topics)},
       {"start", io::text_or_null(input.start)},
       {"end", io::text_or_null(input.end)},
       {"pose", one_or_more(input.poses)},
       {"world", io::text_or_null(input.world)},
       {"ignore", one_or_more(settings.ignore)},
       {"length_m", io::number_or_null(length_m("--length", settings.length))},
       {"depth_scale", input.depth_scales.empty() ? io::number_or_null(settings.depth_counts_per_m)
                                                  : one_or_more(input.depth_scales)},
       {"fps", io::number_or_null(input.fps)},
       {"pixel_size_m", io::number_or_null(pixel_size_m)},
       {"gauge_px", io::number_or_null(length_px("--gauge", settings.gauge, settings.pixel_size))},
       {"extensometers", settings.extensometers},
       {"line_cuts", settings.line_cuts},
       {"grows", settings.grows},
       {"particles", settings.particles},
       {"smooth", settings.smooth},
       {"periodic", settings.periodic},
       {"down", settings.down.empty() ? io::Json() : io::Json(settings.down)},
       {"threads", settings.threads},
       {"video", settings.video},
       {"mcap", settings.mcap},
       {"covariance", settings.covariance},
       {"show", settings.show},
       {"publish", settings.publish},
       {"gripper_frames", input.gripper_frames},
       {"mask_topic", io::text_or_null(input.mask_topic)},
       {"realtime", settings.realtime},
       {"record", io::text_or_null(settings.record)}});
}

}  // namespace

TrackInput::TrackInput(const TrackSettings& settings)
    : AnnotatedSource(open_cameras(settings), settings.input.sources), settings_(settings) {}

void TrackInput::mark(Viewer* viewer) {
  const SourceSettings& input = settings_.input;
  const auto& names = source().stream().frame_files;
  Frame frame = first();
  std::filesystem::path file = settings_.mask;
  if (!is_marked(settings_) && !names.empty()) {
    file = recordings::davis_annotation(names.at(frame.index)).value_or("");
  }
  const auto newer = [&] { return next_images(); };
  const cv::Mat mask = settings_.select
                           ? viewer->select(frame, input.is_camera() ? std::function(newer) : nullptr)
                       : !is_marked(settings_) && !frame.mask.empty() ? frame.mask.clone()
                       : file.empty() ? marked_labels(settings_, frame, doubts_)
                                      : io::read_first_mask(file, frame, settings_.object);
  std::ranges::copy(doubts_about_marks(settings_, frame), std::back_inserter(doubts_));
  std::ranges::copy(doubts_about_source(settings_, source().stream()), std::back_inserter(doubts_));
  const std::size_t marks = settings_.boxes.size() + settings_.clicks.size();
  if (const std::size_t found = mask_labels(mask).size(); found < marks) {
    doubts_.push_back(fmt::format("{} of the {} marks found no cell of their own, and were left out.",
                                  marks - found, marks));
  }
  const bool is_stretch = !(input.start + input.end).empty();
  start(frame, mask,
        {.grippers = settings_.grippers,
         .masks = settings_.masks,
         .corrections = settings_.corrections,
         .is_population = is_population(settings_),
         .may_masks_be_sparse =
             (is_video(settings_) && !is_population(settings_)) || is_stretch || names.empty(),
         .is_camera = input.is_camera(),
         .has_end = !input.end.empty()});
}

void TrackInput::start_recording() {
  if (!settings_.record.empty()) {
    recorder_.emplace(settings_.record, first(), first_mask(),
                      time_source() == recordings::time_sources::assumed);
  }
}

void TrackInput::finish_recording() {
  if (recorder_) {
    recorder_->flush();
  }
}

std::optional<Frame> TrackInput::next() {
  std::optional<Frame> frame = AnnotatedSource::next();
  if (frame && recorder_) {
    recorder_->add(*frame);
  }
  return frame;
}

std::vector<std::string> TrackInput::warnings() const {
  std::vector<std::string> all = AnnotatedSource::warnings();
  all.insert(all.begin(), doubts_.begin(), doubts_.end());
  return all;
}

std::vector<std::filesystem::path> TrackInput::paths() const {
  std::vector<std::filesystem::path> paths = settings_.input.paths();
  paths.insert(paths.end(), {settings_.mask, settings_.points, settings_.grippers, settings_.masks,
                             settings_.corrections, settings_.edits, settings_.shape, settings_.material,
                             settings_.network, settings_.settings_file, settings_.record});
  paths.insert(paths.end(), settings_.ignore.begin(), settings_.ignore.end());
  std::erase(paths, std::filesystem::path());
  std::ranges::copy(linked_masks(), std::back_inserter(paths));
  return paths;
}

io::TrackingSession start_session(const TrackInput& input, const TrackSettings& settings) {
  TrackerOptions options = options_of(settings);
  options.pixel_size_m = options.pixel_size_m ? options.pixel_size_m : input.first().planes.pixel_size_m;
  const io::Scene scene{.is_video = is_video(settings),
                        .has_landmarks = tracking::has_landmarks(settings.object),
                        .date_s = input.date_s(),
                        .time_source = input.time_source(),
                        .fps = input.fps(),
                        .world_frame = settings.input.world,
                        .is_live = is_live(settings),
                        .settings_json = settings_json(settings, options.pixel_size_m),
                        .extensometers = parse_lines("--extensometer", settings.extensometers),
                        .line_cuts = parse_lines("--line-cut", settings.line_cuts),
                        .pixel_size_m = options.pixel_size_m};
  return {input, settings.input.first(), scene, options, settings.points, describe_start(settings)};
}

}  // namespace limber::apps
