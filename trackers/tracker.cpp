#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>
#include <numeric>

#include "trackers/estimation/loop.hpp"
#include "trackers/models/recipes.hpp"
#include "trackers/results/labels.hpp"
#include "trackers/state/state_bytes.hpp"
#include "trackers/state/tracker_inputs.hpp"
#include "trackers/state/values.hpp"

namespace limber {
namespace {

void check_video_start(const Frame& first, const TrackerOptions& options) {
  constexpr int shortest_px = 16;
  constexpr int longest_px = 8192;
  const cv::Size size = first.color.size();
  if (first.color.empty()) {
    throw InputError("the frame has no picture: this kind of object needs grey or colour video");
  }
  if (std::min(size.width, size.height) < shortest_px || std::max(size.width, size.height) > longest_px) {
    throw InputError(fmt::format("the pictures are {}x{}: scale them to between {} and {} pixels on a side",
                                 size.width, size.height, shortest_px, longest_px));
  }
  if (options.pixel_size_m && !(std::isnormal(*options.pixel_size_m) && *options.pixel_size_m > 0)) {
    throw InputError("the pixel size must be a positive number of metres");
  }
  for (const Query& query : options.points) {
    const auto* pixel = std::get_if<Eigen::Vector2d>(&query);
    if (pixel == nullptr || !(pixel->norm() < 1e6)) {
      throw InputError("a point to report is not a finite pixel: in video, give u and v");
    }
  }
}

void check_video_frame(const Frame& frame, cv::Size size, int depth) {
  const cv::Mat& picture = frame.color;
  if (!frame.others.empty() || !frame.ignored.empty()) {
    throw InputError(
        "further cameras and ignored pixels are for objects that are tracked with depth: leave them out");
  }
  if (picture.size() != size) {
    throw InputError(fmt::format("the picture is {}x{} but the first is {}x{}: give all at one size",
                                 picture.cols, picture.rows, size.width, size.height));
  }
  if ((picture.depth() != CV_8U && picture.depth() != CV_16U) || picture.channels() == 2 ||
      picture.channels() > 4) {
    throw InputError("a picture must be grey, BGR or BGRA with 8 or 16 bits: convert it first");
  }
  if (picture.depth() != depth) {
    throw InputError("the picture has other bits per pixel than the first: give all with 8 or all with 16");
  }
}

void check_mask_type(const cv::Mat& mask) {
  if (mask.type() != CV_8UC1 && mask.type() != CV_16UC1) {
    throw InputError("the mask must have one 8-bit or 16-bit channel: convert it to grey");
  }
}

/// A 16-bit copy. Where the frame has no size, what it lacks is for the backend to tell.
cv::Mat1w checked_labels(const cv::Mat& mask, cv::Size size) {
  if (mask.size() != size && !size.empty()) {
    throw InputError(fmt::format("the mask is {}x{} but the frame is {}x{}: draw it on a frame at full size",
                                 mask.cols, mask.rows, size.width, size.height));
  }
  check_mask_type(mask);
  cv::Mat1w labels;
  mask.convertTo(labels, CV_16U);
  return labels;
}

/// That of the frames, or for cells of all their slices.
cv::Size size_of_masks(const Frame& first, std::string_view object) {
  const cv::Size size = (tracking::needs_depth(object) ? first.depth : first.color).size();
  return {size.width,
          size.height * (tracking::is_population(object) ? std::clamp(first.planes.slices, 1, 1 << 16) : 1)};
}

Frame with_checked_labels(Frame frame, cv::Size size, std::string_view object) {
  if (!frame.correction.empty() && !tracking::is_population(object)) {
    throw InputError("only cells take a correction beside their masks: give it as the frame's mask");
  }
  for (cv::Mat* const labels : {&frame.mask, &frame.correction}) {
    if (!labels->empty()) {
      *labels = checked_labels(*labels, size);
    }
  }
  return frame;
}

std::vector<tracking::MarkedObject> marked_objects(const cv::Mat1w& labels, const std::vector<Query>& queries,
                                                   const Frame& first) {
  constexpr std::size_t most_objects = 10'000;
  const std::map<int, Mask> masks = tracking::masks_by_label(labels);
  if (masks.empty()) {
    throw InputError("the mask is empty: paint the object in any value but zero");
  }
  if (masks.size() > most_objects) {
    throw InputError(
        fmt::format("the mask has {} labels, and the limit is {}: paint each object in one value",
                    masks.size(), most_objects));
  }
  std::map<int, std::vector<int>> point_ids;
  for (std::size_t id = 0; id < queries.size(); ++id) {
    const auto* given = std::get_if<Eigen::Vector2d>(&queries[id]);
    const Eigen::Vector2d pixel =
        given != nullptr
            ? *given
            : first.camera.project(first.pose.inverse() * std::get<Eigen::Vector3d>(queries[id]));
    point_ids[tracking::nearest_label(masks, pixel)].push_back(static_cast<int>(id));
  }
  std::vector<tracking::MarkedObject> objects;
  objects.reserve(masks.size());
  for (const auto& [label, mask] : masks) {
    objects.push_back({label, mask, point_ids[label]});
  }
  return objects;
}

const tracking::Loop& loop_in_space(const tracking::Backend& backend, int label, bool needs_depth) {
  if (!needs_depth) {
    throw InputError(
        "only an object that is tracked with depth can be simulated: choose rope, cloth or solid");
  }
  if (backend.loop(label) == nullptr) {
    throw InputError(fmt::format("no object has the label {}: take one from the results", label));
  }
  return *backend.loop(label);
}

/// 1 wherever `mask` is not 0.
cv::Mat as_one_label(const cv::Mat& mask) {
  if (mask.empty()) {
    return mask;
  }
  check_mask_type(mask);
  return cv::min(mask, 1);
}

Frame with_one_label(Frame frame) {
  frame.mask = as_one_label(frame.mask);
  for (Frame& other : frame.others) {
    other.mask = as_one_label(other.mask);
  }
  return frame;
}

bool had_plugins(const Archive& archive, bool has_plugins) {
  archive.hint("has_plugins", has_plugins);
  return has_plugins;
}

void serialise_inputs(const Archive& archive, tracking::TrackerInputs& inputs) {
  archive.serialise("is_scene", inputs.may_divide);
  tracking::serialise_options((archive / "options").as_given(), inputs.options);
  tracking::serialise_frame((archive / "first").as_given(), inputs.first);
  archive.serialise("labels", inputs.labels);
  archive.hint("fits_range", inputs.fits_range);
}

}  // namespace

SceneTracker::SceneTracker(const Frame& first, const cv::Mat& labels, const TrackerOptions& options)
    : SceneTracker(tracking::TrackerInputs{first, labels, options, true}) {}

SceneTracker::SceneTracker(tracking::TrackerInputs inputs)
    : needs_depth_(tracking::needs_depth(inputs.options.object)) {
  auto& [first, labels, options, may_divide, fits_range] = inputs;
  const bool is_population = tracking::is_population(options.object);
  if (is_population && !options.pixel_size_m) {
    options.pixel_size_m = first.planes.pixel_size_m;
  }
  if (!needs_depth_) {
    check_video_start(first, options);
    check_video_frame(first, first.color.size(), first.color.depth());
  }
  const cv::Size size = size_of_masks(first, options.object);
  const cv::Mat1w marks = is_population && labels.empty() ? cv::Mat1w() : checked_labels(labels, size);
  backend_ = tracking::make_backend(
      {with_checked_labels(first, size, options.object), marks,
       is_population ? std::vector<tracking::MarkedObject>() : marked_objects(marks, options.points, first),
       options, may_divide, fits_range});

  // A later release may have other defaults.
  options.physics = tracking::chosen_physics(options);
  options.model = tracking::chosen_model(options);
  first = tracking::kept_part_of(first);
  labels = labels.clone();
  inputs_ = std::make_unique<const tracking::TrackerInputs>(std::move(inputs));
}

SceneTracker::SceneTracker(SceneTracker&&) noexcept = default;
SceneTracker& SceneTracker::operator=(SceneTracker&&) noexcept = default;
SceneTracker::~SceneTracker() = default;

const std::vector<Result>& SceneTracker::track(const Frame& frame) {
  const Frame& first = inputs_->first;
  if (!needs_depth_) {
    check_video_frame(frame, first.color.size(), first.color.depth());
  }
  return backend_->track(
      with_checked_labels(frame, size_of_masks(first, options().object), options().object));
}

const std::vector<Result>& SceneTracker::results() const {
  return backend_->results();
}

std::optional<Eigen::Vector3d> SceneTracker::down(int label) const {
  const tracking::Loop* const loop = backend_->loop(label);
  return loop != nullptr ? loop->down() : std::nullopt;
}

HandEye SceneTracker::hand_eye(int label) const {
  const tracking::Loop* const loop = backend_->loop(label);
  return loop != nullptr ? loop->hand_eye() : HandEye();
}

const TrackerOptions& SceneTracker::options() const {
  return inputs_->options;
}

std::vector<int> SceneTracker::idle_cameras() const {
  std::vector<int> idle(inputs_->first.others.size());
  std::iota(idle.begin(), idle.end(), 0);
  std::erase_if(idle, [&](int camera) {
    return std::ranges::any_of(
        results(), [&](const Result& result) { return backend_->loop(result.label)->is_seen_by(camera); });
  });
  return idle;
}

Setup SceneTracker::setup(int label) const {
  return loop_in_space(*backend_, label, needs_depth_).setup();
}

Simulator SceneTracker::forecast(int label) const {
  return loop_in_space(*backend_, label, needs_depth_).forecast();
}

std::string SceneTracker::save() const {
  NamedBlocks blocks;
  const Archive archive = Archive::writing(blocks);
  tracking::TrackerInputs inputs = *inputs_;
  serialise_inputs(archive, inputs);
  static_cast<void>(had_plugins(archive, !inputs.options.plugins.empty()));
  backend_->serialise(archive / "objects");
  return tracking::encode_state(blocks);
}

SceneTracker SceneTracker::resume(std::string_view state, std::shared_ptr<const ParametricShape> own_shape,
                                  plugin::Parts plugins) {
  return resume(state, std::move(own_shape), std::move(plugins), true);
}

SceneTracker SceneTracker::resume(std::string_view state, std::shared_ptr<const ParametricShape> own_shape,
                                  plugin::Parts plugins, bool may_divide) {
  NamedBlocks blocks = tracking::decode_state(state);
  const Archive archive = Archive::reading(blocks);
  tracking::TrackerInputs inputs;
  inputs.fits_range = false;  // Unless the state says so.
  serialise_inputs(archive, inputs);
  if (inputs.may_divide != may_divide) {
    throw InputError(fmt::format("the saved state is a {0}'s: resume it as a {0}",
                                 inputs.may_divide ? "SceneTracker" : "Tracker"));
  }
  Shape& shape = inputs.options.shape;
  if (std::holds_alternative<std::shared_ptr<const ParametricShape>>(shape) != (own_shape != nullptr)) {
    throw InputError(own_shape ? "the saved tracker had no ParametricShape of its own: resume it without one"
                               : "the saved tracker had a ParametricShape of its own, which cannot be saved: "
                                 "give it again to resume");
  }
  if (own_shape) {
    shape = std::move(own_shape);
  }
  if (had_plugins(archive, false) && plugins.empty()) {
    throw InputError("the saved tracker had plug-ins, which cannot be saved: give them again to resume");
  }
  inputs.options.plugins = std::move(plugins);
  SceneTracker tracker(std::move(inputs));
  tracker.backend_->serialise(archive / "objects");
  return tracker;
}

Tracker::Tracker(const Frame& first, const cv::Mat& mask, const TrackerOptions& options)
    : scene_(tracking::TrackerInputs{with_one_label(first), as_one_label(mask), options, false}) {}

Tracker::Tracker(SceneTracker scene) : scene_(std::move(scene)) {}

std::string Tracker::save() const {
  return scene_.save();
}

Tracker Tracker::resume(std::string_view state, std::shared_ptr<const ParametricShape> own_shape,
                        plugin::Parts plugins) {
  return Tracker(SceneTracker::resume(state, std::move(own_shape), std::move(plugins), false));
}

const Result& Tracker::track(const Frame& frame) {
  return scene_.track(with_one_label(frame)).front();
}

const Result& Tracker::result() const {
  return scene_.results().front();
}

std::optional<Eigen::Vector3d> Tracker::down() const {
  return scene_.down(result().label);
}

std::vector<int> Tracker::idle_cameras() const {
  return scene_.idle_cameras();
}

Setup Tracker::setup() const {
  return scene_.setup(result().label);
}

Simulator Tracker::forecast() const {
  return scene_.forecast(result().label);
}

}  // namespace limber
