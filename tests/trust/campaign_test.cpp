// Generated runs, each from a seed of its own, over all that a tracker may be given. The variable
// LIMBER_CAMPAIGN chooses the seeds, as FIRST-LAST.

#include <cstdlib>
#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

#include "simulation/fault_trial.hpp"
#include "simulation/simulated_recording.hpp"
#include "tests/catch.hpp"
#include "tests/trust/clips.hpp"

namespace limber::test {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : random(simulation::seeded(seed)) {}

  bool one_in(int count) { return random.uniform(0, count) == 0; }
  double spread_over(double least, double most) {
    return least * std::pow(most / least, random.uniform(0.0, 1.0));
  }

  template <typename List>
  auto one_of(const List& list) {
    return list[random.uniform(0, static_cast<int>(list.size()))];
  }

  cv::RNG random;
};

Template round_template() {
  return {{{"radius", 1, 0.3}},
          {{.form = TemplatePart::Form::circle, .numbers = {"0", "0", "radius"}, .is_outline = true}}};
}

TrackerOptions any_options(Dice& dice) {
  std::vector<ObjectKind> kinds = object_kinds();
  std::erase_if(kinds, [](const ObjectKind& kind) { return kind.name == "cells"; });  // See `check_cells`.
  const ObjectKind kind = dice.one_of(kinds);
  std::vector<ModelKind> models = kind.models;
  std::erase_if(models,
                [](const ModelKind& model) { return model.name == "eigenmodes" || model.name == "own"; });
  const ModelKind model = dice.one_in(2) ? models.front() : dice.one_of(models);
  TrackerOptions options{.object = std::string(kind.name), .model = std::string(model.name)};
  options.physics = dice.one_in(5) ? dice.one_of(model.physics) : "";
  options.shape = model.name == "template" ? Shape(round_template()) : Shape();
  options.grows = kind.name == "curve" && dice.one_in(4);
  options.particles = (kind.name == "curve" || model.name == "snake") && dice.one_in(4) ? 50 : 0;
  return options;
}

cv::Mat1b degenerate(const cv::Mat1b& mask, Dice& dice) {
  cv::Mat1b odd = cv::Mat1b::zeros(mask.size());
  const cv::Point somewhere(dice.random.uniform(0, mask.cols), dice.random.uniform(0, mask.rows));
  switch (dice.random.uniform(0, 8)) {
    case 0:
      odd(somewhere) = 255;
      break;
    case 1:
      odd = 255;
      break;
    case 2:
      odd.row(somewhere.y) = 255;
      break;
    case 3:
      dice.random.fill(odd, cv::RNG::UNIFORM, 0, 2);
      odd = 255 * odd & mask;
      break;
    case 4:
      mask.colRange(0, somewhere.x + 1).copyTo(odd.colRange(0, somewhere.x + 1));
      break;
    case 5:
      cv::rectangle(odd, {{}, mask.size()}, 255, 3);
      break;
    case 6:
      cv::circle(odd, somewhere, mask.rows / 4, 255, 4);
      break;
    default:
      odd = ~mask;
  }
  return odd;
}

/// How one camera sees every frame of a run.
struct Filming {
  Filming(Dice& dice, bool has_depth)
      : size(cv::Size2d(dice.spread_over(40, 420), 0)),
        scale(dice.spread_over(0.1, 4)),  // The rope is then from 1.4 mm thick to 4 m long.
        step_s(dice.one_in(10) ? 0 : 1 / dice.spread_over(0.5, 2000)),
        noise(dice.one_in(2) ? 0 : dice.spread_over(1, 80)),
        has_colour(!has_depth || !dice.one_in(6)),
        has_grippers(dice.one_in(3)),
        has_masks(dice.one_in(6)) {
    size.height = static_cast<int>(size.width * dice.spread_over(0.45, 1.1));
  }

  [[nodiscard]] cv::Mat resized(const cv::Mat& image) const {
    cv::Mat result;
    cv::resize(image, result, size, 0, 0, cv::INTER_NEAREST);
    return result;
  }

  [[nodiscard]] Frame frame_of(const simulation::LabelledFrame& labelled, Dice& dice) const {
    Frame frame = labelled.frame;
    const double across = 1.0 * size.width / labelled.mask.cols;
    const double down = 1.0 * size.height / labelled.mask.rows;
    frame.camera = {across * frame.camera.fx, down * frame.camera.fy, across * frame.camera.cx,
                    down * frame.camera.cy};
    frame.time_s *= step_s / simulation::frame_interval_s;
    cv::Mat grain(size, CV_16SC3);
    dice.random.fill(grain, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(noise));
    cv::add(resized(std::exchange(frame.color, {})), grain, frame.color, cv::noArray(), CV_8U);
    frame.color = has_colour ? frame.color : cv::Mat();
    if (!frame.depth.empty()) {
      cv::Mat1f depth;
      cv::Mat1f roughness(size);
      resized(frame.depth).convertTo(depth, CV_32F, scale / frame.depth_counts_per_m);
      dice.random.fill(roughness, cv::RNG::NORMAL, 0, 1);
      depth += depth.mul(roughness) * noise / 2000;
      depth.setTo(dice.one_of(std::array{NAN, INFINITY, -1.F, 1e30F, 1e-30F}), roughness > 4 - noise / 20);
      frame.depth = depth;
    }
    frame.grippers.resize(has_grippers ? frame.grippers.size() : 0);
    for (Gripper& gripper : frame.grippers) {
      gripper.position *= dice.one_in(20) ? dice.one_of(std::array<double, 3>{NAN, -1, 50}) : scale;
    }
    if (has_masks) {
      frame.mask =
          dice.one_in(3) ? degenerate(resized(labelled.mask), dice) : cv::Mat1b(resized(labelled.mask));
    }
    return frame;
  }

  cv::Size size;
  double scale;
  double step_s;
  double noise;
  bool has_colour;
  bool has_grippers;
  bool has_masks;
};

/// Paints more rope from one of its points to another or into the open, which makes a ring or a harness.
void add_strand(simulation::LabelledFrame& labelled, bool closes) {
  Frame& frame = labelled.frame;
  const auto pixel_of = [&](Eigen::Index point) {
    const Eigen::Vector2d pixel = frame.camera.project(labelled.points.col(point));
    return cv::Point(cvRound(pixel.x()), cvRound(pixel.y()));
  };
  const Eigen::Index last = labelled.points.cols() - 1;
  const cv::Point aside(0, frame.color.rows / 4);
  cv::Mat1b strand = cv::Mat1b::zeros(labelled.mask.size());
  cv::polylines(strand,
                closes ? std::vector{pixel_of(0), pixel_of(0) + aside, pixel_of(last) + aside, pixel_of(last)}
                       : std::vector{pixel_of(last / 2), pixel_of(last / 2) + aside},
                false, 255, 3);
  frame.color = frame.color.clone().setTo(cv::mean(frame.color, labelled.mask), strand);
  frame.depth = frame.depth.clone();
  cv::subtract(frame.depth, 0.01 * frame.depth_counts_per_m, frame.depth, strand & ~labelled.mask);
  labelled.mask = labelled.mask.clone().setTo(255, strand);
}

/// Seven frames of a scene that suits the object, two of them with a fault.
std::vector<simulation::LabelledFrame> any_recording(const std::string& object, Dice& dice) {
  const bool is_folded = dice.one_in(3);
  const KnownClip clip = known_clip(is_folded && object == "rope"    ? "knot"
                                    : is_folded && object == "cloth" ? "shirt"
                                                                     : object);
  const bool has_strand = object == "rope" && dice.one_in(3);
  const bool closes = dice.one_in(2);
  std::vector<simulation::LabelledFrame> recording;
  for (std::size_t index = 0, stride = dice.random.uniform(1, 4); recording.size() < 7; index += stride) {
    recording.push_back(clip.labelled_frames.at(index));
    if (has_strand) {
      add_strand(recording.back(), closes);
    }
  }
  const auto fault = dice.one_of(simulation::all_faults);
  return recording.front().frame.depth.empty() && fault == simulation::Fault::blank_depth
             ? recording
             : with_fault(recording, {.fault = fault, .start = 2, .frames = 2, .ramp = 0, .down = clip.down});
}

/// Among several kinds, each has NaN for the measures of the others.
void check_finite(const Result& result, bool is_mixed) {
  CHECK(result.mesh.vertices.allFinite());
  CHECK((result.confidence >= 0 && result.confidence <= 1));
  const std::size_t finite =
      std::ranges::count_if(result.measures, [](const Measure& each) { return std::isfinite(each.value); });
  CHECK(
      (result.status == Status::lost ? finite == 0 : finite + (is_mixed ? 1 : 0) == result.measures.size()));
  CHECK(std::ranges::all_of(result.parameters,
                            [](const NamedValue& each) { return std::isfinite(each.value); }));
  CHECK(std::ranges::all_of(result.points, [](const TrackedPoint& point) {
    return point.position.allFinite() && point.pixel.allFinite() && std::isfinite(point.uncertainty) &&
           point.uncertainty > 0;
  }));
}

/// Returns whether the start was accepted. Nothing later may be refused.
bool survives(unsigned seed) {
  Dice dice(seed);
  TrackerOptions options = any_options(dice);
  const std::vector<simulation::LabelledFrame> recording = any_recording(options.object, dice);
  const bool has_depth = !recording.front().frame.depth.empty();
  Filming filming(dice, has_depth);
  cv::Mat1b mask = filming.resized(recording.front().mask);
  mask = dice.one_in(4) ? degenerate(mask, dice) : mask;
  const bool is_mixed = has_depth && options.object != "cloth" && dice.one_in(4);
  if (is_mixed) {  // The table beside it is taken for a cloth.
    cv::Mat1b labels = cv::Mat1b::zeros(mask.size());
    labels(cv::Rect(cv::Point(mask.size() / 4), mask.size() / 3)) = 2;
    mask = labels.setTo(1, mask);
    options = {.object = "1=" + options.object + ",2=cloth"};
    filming.has_masks = false;
  }
  INFO("seed " << seed << ": " << options.object << " " << options.model << " " << options.physics);
  Frame first = filming.frame_of(recording.front(), dice);
  first.mask.release();
  std::optional<SceneTracker> tracker;
  try {
    tracker.emplace(first, mask, options);
  } catch (const InputError&) {
    return false;
  }
  const auto check = [&](const Result& result) { check_finite(result, is_mixed); };
  std::ranges::for_each(tracker->results(), check);
  for (std::size_t index = 1; index < recording.size(); ++index) {
    std::ranges::for_each(tracker->track(filming.frame_of(recording[index], dice)), check);
    if (dice.one_in(20)) {
      tracker = SceneTracker::resume(tracker->save());
    }
  }
  return true;
}

/// Cells take planes or volumes of any numbers, and masks of any labels.
void check_cells(unsigned seed) {
  Dice dice(seed);
  cv::RNG& random = dice.random;
  const cv::Size size{random.uniform(16, 70), random.uniform(16, 70)};
  const int slices = dice.one_in(3) ? random.uniform(2, 5) : 1;
  const auto any_frame = [&](double spread) {
    cv::Mat1f image(slices * size.height, size.width);
    random.fill(image, cv::RNG::NORMAL, 0, spread);
    image(random.uniform(0, image.rows), 3) = NAN;
    Frame frame;
    frame.color = cv::Mat1b(size, 0);
    frame.planes = {{image}, 0, slices, 2};
    return frame;
  };
  cv::Mat1w mask(slices * size.height, size.width, dice.one_in(4) ? 1 : 0);
  const int width = dice.one_in(4) ? 1 : 9;
  mask(cv::Rect(0, 0, width, random.uniform(1, 13))) = 65000;
  if (dice.one_in(4)) {
    random.fill(mask, cv::RNG::UNIFORM, 0, 5);
  }
  SceneTracker tracker(any_frame(random.uniform(0, 5)), mask, {.object = "cells"});
  for (const double spread : {1.0, 0.0, 1e30, 1e-30}) {
    for (const Result& result : tracker.track(any_frame(spread))) {
      CHECK((result.confidence >= 0 && result.confidence <= 1 && result.points[0].position.allFinite()));
    }
  }
  CHECK(SceneTracker::resume(tracker.save()).results().size() == tracker.results().size());
}

TEST_CASE("Generated runs end with finite results or are refused at the start", "[campaign]") {
  const char* const chosen = std::getenv("LIMBER_CAMPAIGN");
  const std::string seeds = chosen != nullptr ? chosen : "1-60";
  const auto first = static_cast<unsigned>(std::stoul(seeds));
  const auto last = static_cast<unsigned>(std::stoul(seeds.substr(seeds.find('-') + 1)));
  unsigned accepted = 0;
  for (unsigned seed = first; seed <= last; ++seed) {
    INFO("seed " << seed);
    CHECK_NOTHROW(accepted += static_cast<unsigned>(survives(seed)));
    if (seed % 5 == 0) {
      CHECK_NOTHROW(check_cells(seed));
    }
  }
  CHECK(2 * accepted >= last - first);
  if (chosen != nullptr) {
    WARN(accepted << " of " << last - first + 1 << " were accepted");
  }
}

}  // namespace
}  // namespace limber::test
