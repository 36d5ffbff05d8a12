#pragma once

#include <limber/trackers/tracker.hpp>

#include "trackers/backend.hpp"
#include "trackers/models/model.hpp"
#include "trackers/observation/sensor.hpp"

namespace limber::tracking {

/// What a model is built from.
struct Start {
  const ObservationModel& observation_model;
  const vision::Observation& frame;  ///< Its `object` is the first mask.
  const physics::Environment& environment;
  const TrackerOptions& options;
  Eigen::Affine3d to_loop;  ///< From the user's units to the loop's.
};

using MakeModel = std::function<Model(const Start&)>;

// Each throws InputError for a name that it does not know, or a shape that the model does not take.

[[nodiscard]] std::string_view chosen_model(const TrackerOptions& options);
[[nodiscard]] std::string_view chosen_physics(const TrackerOptions& options);

/// Whether a material predicts, which works with one rest shape in one fixed world.
[[nodiscard]] bool uses_material(const TrackerOptions& options);

/// Whether a later mask may leave out objects that are in view.
[[nodiscard]] bool takes_partial_masks(const TrackerOptions& options);

[[nodiscard]] bool needs_depth(std::string_view object);

[[nodiscard]] bool has_field(std::string_view object);
[[nodiscard]] bool has_landmarks(std::string_view object);

/// Whether a mask of its region tells where it is, so that a segmenter can find it again.
[[nodiscard]] bool is_found_by_masks(std::string_view object);

/// Whether its objects are detected in every frame, so that they come and go and need no first mask.
[[nodiscard]] bool is_population(std::string_view object);

/// Whether a box marks all that is in it, and not the object that stands out there.
[[nodiscard]] bool takes_box_whole(const TrackerOptions& options);

[[nodiscard]] std::unique_ptr<Backend> make_backend(const BackendInputs& inputs);
[[nodiscard]] std::unique_ptr<Sensor> make_sensor(const Frame& first, const cv::Mat& mask,
                                                  const TrackerOptions& options);
[[nodiscard]] Model make_model(const Start& start);
[[nodiscard]] std::unique_ptr<physics::MotionModel> make_motion_model(const Start& start, const Model& model);

}  // namespace limber::tracking
