#include <limber/error.hpp>
#include <limber/io/marking.hpp>
#include <limber/io/result_writer.hpp>
#include <limber/trackers/smoothing.hpp>
#include <opencv2/core.hpp>

#include "python/bindings/parts.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/observation.hpp"

namespace limber::python {

// clang-format off
template <> inline constexpr auto record<ModelKind> = described("ModelKind",
    member("name", &ModelKind::name), member("description", &ModelKind::description),
    member("physics", &ModelKind::physics));
template <> inline constexpr auto record<ObjectKind> = described("ObjectKind",
    member("name", &ObjectKind::name), member("description", &ObjectKind::description),
    member("models", &ObjectKind::models), member("needs_depth", &ObjectKind::needs_depth));
template <> inline constexpr auto record<LineageEdits> = described(nullptr,
    member("parents", &LineageEdits::parents), member("joins", &LineageEdits::joins));
template <> inline constexpr auto record<TrackerOptions> = described(nullptr,
    member("object", &TrackerOptions::object), member("model", &TrackerOptions::model),
    member("physics", &TrackerOptions::physics), member("points", &TrackerOptions::points),
    member("shape", &TrackerOptions::shape), member("down", &TrackerOptions::down),
    member("length_m", &TrackerOptions::length_m), member("pixel_size_m", &TrackerOptions::pixel_size_m),
    member("grows", &TrackerOptions::grows), member("particles", &TrackerOptions::particles),
    member("material", &TrackerOptions::material), member("learns_material", &TrackerOptions::learns_material),
    member("gauge_px", &TrackerOptions::gauge_px), member("edits", &TrackerOptions::edits));
template <> inline constexpr auto record<io::ResultOptions> = described(nullptr,
    member("overwrite", &io::ResultOptions::overwrite), member("video", &io::ResultOptions::video),
    member("mcap", &io::ResultOptions::mcap), member("point_ids", &io::ResultOptions::point_ids),
    member("covariance", &io::ResultOptions::covariance),
    member("extensometers", &io::ResultOptions::extensometers), member("line_cuts", &io::ResultOptions::line_cuts),
    member("source", &io::ResultOptions::source), member("fps", &io::ResultOptions::fps),
    member("time_source", &io::ResultOptions::time_source));
// clang-format on

namespace {

py::tuple as_tuple(const HandEye& found) {
  return py::make_tuple(found.gripper_delay_s, to_python(found.gripper_offset_m), found.pose_delay_s);
}

/// What both kinds of tracker can do.
template <typename Either>
py::class_<Either> bind_tracker(py::module_& module, const char* name) {
  py::class_<Either> bound(module, name, py::is_final());
  bound
      .def(py::init([](py::handle frame, py::handle mask, const TrackerOptions& options) {
        Input input;
        return without_gil([&, first = input.get<Frame>(frame, "frame"),
                            marks = mask.is_none() ? cv::Mat() : input.image(mask, Role::mask, "mask")] {
          return Either(first, marks, options);
        });
      }))
      .def("track",
           [](Either& tracker, py::handle frame) {
             Input input;
             return computed([&, next = input.get<Frame>(frame, "frame")] { return tracker.track(next); });
           })
      .def("idle_cameras", [](const Either& tracker) { return to_python(tracker.idle_cameras()); })
      .def("save",
           [](const Either& tracker) { return py::bytes(without_gil([&] { return tracker.save(); })); })
      .def_static("resume", [](const std::string& state, py::handle shape) {
        return without_gil(
            [&, own = shape.is_none() ? nullptr : own_shape(shape)] { return Either::resume(state, own); });
      });
  return bound;
}

py::object smoothed(py::handle given, py::handle mask, const TrackerOptions& options, bool is_periodic,
                    py::handle on_step) {
  Input input;
  const SmoothingOptions smoothing{is_periodic, [=] { check_signals(on_step); }};
  return computed([&, frames = input.get<std::vector<Frame>>(given, "frames"),
                   labels = input.image(mask, Role::mask, "mask")] {
    return track_and_smooth(frames, labels, options, smoothing);
  });
}

/// Each box is one object, and so is each group of clicks.
py::object marked(py::handle frame, py::handle boxes, py::handle clicks, py::handle excluded,
                  const TrackerOptions& options, const io::Network* network) {
  Input input;
  io::Marks marks;
  if (network != nullptr) {
    marks.network = *network;
  }
  for (const py::handle box : boxes) {
    marks.boxes.push_back(from_python<cv::Rect>(box, "box"));
  }
  const auto pixels_of = [](py::handle given, const std::string& name) {
    std::vector<cv::Point> pixels;
    const auto places = from_python<Eigen::Matrix2Xd>(given, name);
    for (const auto& place : places.colwise()) {
      pixels.push_back(vision::nearest_pixel(place));
    }
    return pixels;
  };
  for (const py::handle click : clicks) {
    marks.click_groups.push_back(pixels_of(click, "click"));
  }
  marks.excluded = pixels_of(excluded, "not_at");
  std::vector<std::string> doubts;
  marks.on_doubt = [&](std::string_view doubt) { doubts.emplace_back(doubt); };
  const py::object mask = computed(
      [&, first = input.get<Frame>(frame, "frame")] { return io::mark_objects(first, marks, options); });
  return py::make_tuple(mask, to_python(doubts));
}

template <typename Either>
void add_to_result(io::ResultWriter& writer, py::handle frame, std::size_t index, const Either& tracker) {
  Input input;
  auto given = input.get<Frame>(frame, "frame");
  given.index = index;
  without_gil([&] { writer.add(given, tracker); });
}

std::vector<Result> results_of(const Tracker& tracker) {
  return {tracker.result()};
}

std::vector<Result> results_of(const SceneTracker& scene) {
  return scene.results();
}

template <typename Either>
void bind_key_frames(py::class_<io::KeyFrames>& bound) {
  bound
      .def(py::init([](const io::Network& network, py::handle frame, const Either& tracker, bool is_live) {
        Input input;
        return io::KeyFrames(network, input.get<Frame>(frame, "frame"), results_of(tracker),
                             tracker.options(), is_live);
      }))
      .def("track", [](io::KeyFrames& key_frames, py::handle frame, Either& tracker) {
        Input input;
        auto next = input.get<Frame>(frame, "frame");
        return computed([&] {
          next.mask = key_frames.mask_for(next, results_of(tracker));
          return tracker.track(next);
        });
      });
}

}  // namespace

void bind_tracking(py::module_& module) {
  module.def("object_kinds", [] { return to_python(object_kinds()); });
  py::class_<TrackerOptions>(module, "TrackerOptions", py::is_final()).def(py::init([](py::handle given) {
    auto options = from_python<TrackerOptions>(given, "");
    static_cast<void>(tracking::chosen_physics(options));  // So that a wrong choice is told where it is made.
    return options;
  }));
  bind_tracker<Tracker>(module, "Tracker")
      .def("latest", [](const Tracker& tracker) { return to_python(tracker.result()); })
      .def("hand_eye", [](const Tracker& tracker) { return as_tuple(tracker.hand_eye()); })
      .def("down", [](const Tracker& tracker) { return to_python(tracker.down()); })
      .def("setup", [](const Tracker& tracker) { return computed([&] { return tracker.setup(); }); })
      .def("forecast",
           [](const Tracker& tracker) { return without_gil([&] { return tracker.forecast(); }); });
  bind_tracker<SceneTracker>(module, "SceneTracker")
      .def("kind", [](const SceneTracker& scene) { return scene.options().object; })
      .def("latest", [](const SceneTracker& scene) { return to_python(scene.results()); })
      .def("hand_eye", [](const SceneTracker& scene, int label) { return as_tuple(scene.hand_eye(label)); })
      .def("down", [](const SceneTracker& scene, int label) { return to_python(scene.down(label)); })
      .def("setup",
           [](const SceneTracker& scene, int label) { return computed([&] { return scene.setup(label); }); })
      .def("forecast", [](const SceneTracker& scene, int label) {
        return without_gil([&] { return scene.forecast(label); });
      });
  py::class_<io::ResultWriter>(module, "ResultWriter", py::is_final())
      .def(py::init([](py::handle folder, py::handle options) {
        return io::ResultWriter(path_of(folder), from_python<io::ResultOptions>(options, ""));
      }))
      .def("add", add_to_result<Tracker>)
      .def("add", add_to_result<SceneTracker>)
      .def("finish", [](io::ResultWriter& writer, py::handle warnings) {
        without_gil([&, lines = from_python<std::vector<std::string>>(warnings, "warnings")] {
          writer.finish(lines);
        });
      });
  py::class_<io::Network>(module, "Network", py::is_final()).def(py::init([](py::handle folder, int threads) {
    return without_gil([&, path = path_of(folder)] { return io::Network(path, threads); });
  }));
  py::class_<io::KeyFrames> key_frames(module, "KeyFrames", py::is_final());
  bind_key_frames<Tracker>(key_frames);
  bind_key_frames<SceneTracker>(key_frames);
  module.def("track_and_smooth", smoothed);
  module.def("mark", marked);
  module.def("own_mask",
             [](py::handle mask) { return to_python(Input().image(mask, Role::mask, "mask").clone()); });
}

}  // namespace limber::python
