#include "trackers/cells/cells_backend.hpp"

#include <fmt/core.h>

#include "core/archive.hpp"
#include "core/numbers.hpp"
#include "trackers/cells/cell_result.hpp"
#include "trackers/cells/nuclei.hpp"
#include "trackers/cells/watershed.hpp"
#include "trackers/estimation/stage_timer.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

/// A frame's channels as floats, and the one that shows the cells.
struct Channels {
  Channels(const Frame& frame, const cells::Grid& grid) {
    const Planes& planes = frame.planes;
    std::vector<cv::Mat> given = planes.channels;
    if (given.empty()) {
      cv::split(frame.color, given);
      given.resize(std::min<std::size_t>(given.size(), 3));
      std::ranges::reverse(given);  // Red is the first.
    }
    const auto fits = [&](const cv::Mat& image) {
      return image.size() == grid.stacked() && image.channels() == 1;
    };
    if (planes.slices != grid.slices || !std::ranges::all_of(given, fits)) {
      throw InputError(
          fmt::format("a channel is not grey with {} slice(s) of {}x{}: give each as the first frame's "
                      "picture is, with the slices one below the other",
                      grid.slices, grid.size.width, grid.size.height));
    }
    if (given.size() > cells::most_channels || planes.channel < 0 || planes.channel >= std::ssize(given)) {
      throw InputError(
          fmt::format("there are {} channel(s), and the cells are said to be in number {}: give at most {}, "
                      "and choose one of them",
                      given.size(), planes.channel + 1, cells::most_channels));
    }
    for (const cv::Mat& image : given) {
      image.convertTo(all.emplace_back(), CV_32F);
      all.back().setTo(0, ~(cv::abs(all.back()) < FLT_MAX));
    }
    const bool is_colour = planes.channels.empty() && all.size() == 3;
    shown = is_colour ? cv::Mat1f(all[0] + all[1] + all[2]) : all[planes.channel];
  }

  std::vector<cv::Mat1f> all;
  cv::Mat1f shown;
};

cells::Grid grid_of(const Frame& first) {
  constexpr double most_voxels = 1 << 26;  // Each takes about 100 bytes.
  const Planes& planes = first.planes;
  if (planes.slices < 1 || planes.slices * static_cast<double>(first.color.total()) > most_voxels) {
    throw InputError(fmt::format(
        "a volume of {} slices of {}x{} is not within the limit of {} voxels: crop it or scale it down",
        planes.slices, first.color.cols, first.color.rows, most_voxels));
  }
  if (!(planes.slice_spacing_px >= 0.1 && planes.slice_spacing_px <= 1000)) {
    throw InputError("the slices must be from 0.1 to 1000 pixels apart: give their true spacing");
  }
  return {first.color.size(), planes.slices, planes.slice_spacing_px};
}

/// A mask of one value marks all cells alike.
cv::Mat1w as_cells(const cells::Grid& grid, const cv::Mat1w& mask) {
  return cells::count_of(mask) == 1 ? cells::separated(grid, mask != 0) : mask.clone();
}

void check_options(const BackendInputs& inputs) {
  const TrackerOptions& options = inputs.options;
  if (!inputs.may_divide) {
    throw InputError("cells are many: follow them with a SceneTracker");
  }
  if (!options.points.empty() || options.grows) {
    throw InputError(
        "a cell's only point is its centroid, and any may grow: leave out the points and the growing");
  }
  for (const auto& [label, other] : options.edits.joins) {
    if (other <= 0 || other >= label) {
      throw InputError(fmt::format("the edits make {} the same as {}: join a later label to an earlier one",
                                   label, other));
    }
  }
  for (const auto& [label, parent] : options.edits.parents) {
    if (parent < 0 || parent >= label) {
      throw InputError(fmt::format("the edits give {} the parent {}: name an earlier label, or 0 for none",
                                   label, parent));
    }
  }
}

/// A copy goes its own way, and shares the detector.
class CellTracker {
 public:
  explicit CellTracker(const BackendInputs& inputs)
      : grid_(grid_of(inputs.first)),
        pixel_size_m_(inputs.options.pixel_size_m),
        time_s_(inputs.first.time_s) {
    const Frame& first = inputs.first;
    const Channels channels(first, grid_);
    channel_count_ = channels.all.size();
    const cv::Mat1w given = !first.correction.empty() ? first.correction
                            : inputs.labels.empty()   ? first.mask
                                                      : inputs.labels;
    if (!given.empty() && cv::countNonZero(given) == 0) {
      throw InputError("the first mask has no cell: paint some, or start at a frame that has one");
    }
    cv::Mat1w labels = given.empty() ? cells::find_nuclei(grid_, channels.shown) : as_cells(grid_, given);
    detector_ = std::make_shared<cells::Detector>(grid_, channels.shown, labels, first.mask.empty());
    population_.emplace(grid_, detector_, channels.shown, labels, inputs.options.edits);
    if (given.empty()) {
      population_->start_anew(channels.shown);
    }
    report(channels.all, 1, {{"detect", 0}, {"link", 0}});
    if (results_.empty()) {
      throw InputError("no cell can be made out in the first frame: paint some and give that mask");
    }
  }

  std::vector<Result>& track(const Frame& frame) {
    StageTimer timer;
    const Channels channels(frame, grid_);
    if (channels.all.size() != channel_count_) {
      throw InputError("the frame has other channels than the first: give the same in each");
    }
    if (frame.mask.empty() && !detector_->has_learned()) {
      throw InputError(
          "the frame has no mask, though the first had: give one with every frame, or with none");
    }
    const cells::Detections detections =
        population_->detect(channels.shown, frame.mask.empty() ? cv::Mat1w() : as_cells(grid_, frame.mask));
    timer.end("detect");
    cells::Population next = *population_;  // A frame that is refused must change nothing.
    next.advance(detections);
    if (!frame.correction.empty()) {
      const cells::Population uncorrected = std::exchange(next, *population_);
      next.advance_to(frame.correction, detections.light, uncorrected);
    }
    population_ = std::move(next);
    timer.end("link");
    const double step_s = frame.time_s - std::exchange(time_s_, frame.time_s);
    report(channels.all, step_s > 0 ? step_s : usual_step_s, timer.all());
    return results_;
  }

  [[nodiscard]] const std::vector<Result>& results() const { return results_; }

  [[nodiscard]] bool has_labels(const cv::Mat& labels) const {
    return cv::countNonZero(population_->label_image() != labels) == 0;
  }

  void serialise(const Archive& archive) {
    population_->serialise(archive);
    archive.as_given().serialise("time_s", time_s_);
    if (archive.is_read()) {
      report(std::vector(channel_count_, cv::Mat1f(grid_.stacked(), 0)), 1, {{"detect", 0}, {"link", 0}});
    }
    for (Result& result : results_) {
      for (Measure& measure : result.measures) {
        (archive / "measures" / static_cast<std::size_t>(result.label))
            .as_given()
            .hint(measure.name, measure.value);
      }
    }
  }

 private:
  void report(std::span<const cv::Mat1f> channels, double step_s, std::vector<Measure> timings) {
    StageTimer timer;
    results_.clear();
    for (const cells::Cell& cell : population_->cells()) {
      if (!cell.region.empty() && !cell.is_erased) {
        Result& result =
            results_.emplace_back(cells::result_of(cell, grid_, channels, pixel_size_m_, step_s));
        result.parent = population_->parent_of(cell.label);
        result.time_s = time_s_;
      }
    }
    timer.end("measure");
    timings.push_back(timer.all().front());
    std::ranges::for_each(timings,
                          [&](Measure& stage) { stage.value /= static_cast<double>(results_.size()); });
    std::ranges::for_each(results_, [&](Result& result) { result.timings = timings; });
  }

  cells::Grid grid_;
  std::optional<double> pixel_size_m_;
  double time_s_;
  std::size_t channel_count_ = 0;
  std::shared_ptr<const cells::Detector> detector_;
  std::optional<cells::Population> population_;
  std::vector<Result> results_;
};

Frame uncorrected(Frame frame) {
  frame.correction.release();
  return frame;
}

/// Users edit a few frames of a result, and give all of it back. A frame that is as the run without
/// corrections has it says nothing, so that run goes on beside this one while frames bring corrections.
class CellsBackend final : public Backend {
 public:
  explicit CellsBackend(const BackendInputs& inputs) {
    try {
      plain_.emplace(BackendInputs{uncorrected(inputs.first), inputs.labels, {}, inputs.options});
    } catch (const InputError&) {
      if (inputs.first.correction.empty()) {
        throw;
      }
    }
    if (inputs.first.correction.empty() || (plain_ && plain_->has_labels(inputs.first.correction))) {
      own_ = std::exchange(plain_, std::nullopt);
    } else {
      own_.emplace(inputs);
    }
  }

  std::vector<Result>& track(const Frame& frame) override {
    std::optional<CellTracker> plain;
    if (!frame.correction.empty()) {
      plain = plain_ ? plain_ : own_;
      try {
        plain->track(uncorrected(frame));
      } catch (const InputError&) {
        plain.reset();  // An edit may need the corrections.
      }
    }
    std::vector<Result>& results =
        own_->track(plain && plain->has_labels(frame.correction) ? uncorrected(frame) : frame);
    plain_ = std::move(plain);
    return results;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return own_->results(); }

  void serialise(const Archive& archive) override {
    own_->serialise(archive);
    if (archive.is_read()) {
      plain_.reset();
    }
  }

 private:
  std::optional<CellTracker> own_;
  std::optional<CellTracker> plain_;
};

}  // namespace

std::unique_ptr<Backend> one_population(const BackendInputs& inputs) {
  check_options(inputs);
  return std::make_unique<CellsBackend>(inputs);
}

}  // namespace limber::tracking
