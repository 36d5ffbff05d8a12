#include "trackers/estimation/registration_backend.hpp"

#include <fmt/core.h>

#include <deque>
#include <limber/error.hpp>

#include "core/archive.hpp"
#include "trackers/estimation/loop.hpp"
#include "trackers/models/mixed_kinds.hpp"

namespace limber::tracking {
namespace {

/// The frame as one object's loop sees it.
Frame for_label(Frame frame, int label) {
  if (!frame.mask.empty()) {
    frame.mask = cv::Mat(frame.mask == label);
  }
  for (Frame& other : frame.others) {
    other = for_label(other, label);
  }
  return frame;
}

void require_labels(const std::map<int, std::string>& kinds, const std::vector<MarkedObject>& objects) {
  for (const auto& [label, kind] : kinds) {
    if (std::ranges::count(objects, label, &MarkedObject::label) == 0) {
      throw InputError(
          fmt::format("the mask has no label {0}: paint the {1} in it, or leave {0}={1} out", label, kind));
    }
  }
}

class RegistrationBackend final : public Backend {
 public:
  explicit RegistrationBackend(const BackendInputs& inputs)
      : objects_(inputs.objects), has_queries_(!inputs.options.points.empty()) {
    if (is_mixed(inputs.options.object)) {
      require_labels(kinds_by_label(inputs.options.object), objects_);
    }
    for (const MarkedObject& object : objects_) {
      TrackerOptions options = options_of_label(inputs.options, object.label);
      options.points.clear();
      for (const int id : object.point_ids) {
        options.points.push_back(inputs.options.points[id]);
      }
      try {
        loops_.emplace_back(for_label(inputs.first, object.label), object.mask.whole(), options);
      } catch (const InputError& error) {
        throw objects_.size() == 1 ? error
                                   : InputError(fmt::format("label {}: {}", object.label, error.what()));
      }
      for (const Measure& measure : loops_.back().result().measures) {
        if (std::ranges::count(measures_, measure.name, &Measure::name) == 0) {
          measures_.push_back({measure.name, std::numeric_limits<double>::quiet_NaN()});
        }
      }
    }
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      results_.push_back(named(loops_[i].result(), objects_[i]));
    }
  }

  std::vector<Result>& track(const Frame& frame) override {
    std::map<std::size_t, physics::Neighbour> bearers;
    for (std::size_t i = 0; i < loops_.size() && loops_.size() > 1; ++i) {
      if (loops_[i].down() && results_[i].status != Status::lost) {
        Setup now = loops_[i].setup();
        bearers[i] = {std::move(now.shape), std::move(now.velocity)};
      }
    }
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      std::vector<physics::Neighbour> neighbours;
      for (const auto& [other, bearer] : bearers) {
        if (other != i) {
          neighbours.push_back(bearer);
        }
      }
      results_[i] =
          named(loops_[i].track(for_label(frame, objects_[i].label), std::move(neighbours)), objects_[i]);
    }
    return results_;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return results_; }

  void serialise(const Archive& archive) override {
    archive.require(archive.count(loops_.size()) == loops_.size(), "count");
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      loops_[i].serialise(archive / i);
      if (archive.is_read()) {
        results_[i] = named(loops_[i].result(), objects_[i]);
      }
    }
  }

  [[nodiscard]] const Loop* loop(int label) const override {
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      if (objects_[i].label == label) {
        return &loops_[i];
      }
    }
    return nullptr;
  }

 private:
  /// A loop knows neither its label nor the points of the others.
  [[nodiscard]] Result named(Result result, const MarkedObject& object) const {
    result.label = object.label;
    for (const Measure& own : std::exchange(result.measures, measures_)) {
      *std::ranges::find(result.measures, own.name, &Measure::name) = own;
    }
    if (has_queries_) {
      result.points.resize(object.point_ids.size());
      for (std::size_t i = 0; i < result.points.size(); ++i) {
        result.points[i].id = object.point_ids[i];
      }
    }
    return result;
  }

  std::vector<MarkedObject> objects_;
  bool has_queries_;
  std::vector<Measure> measures_;  ///< Of all kinds in the scene, with no value.
  std::deque<Loop> loops_;         // A loop refers to its own parts, so it must not move.
  std::vector<Result> results_;
};

}  // namespace

std::unique_ptr<Backend> one_loop_each(const BackendInputs& inputs) {
  return std::make_unique<RegistrationBackend>(inputs);
}

}  // namespace limber::tracking
