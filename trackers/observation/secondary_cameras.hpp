#pragma once

#include "shapes/mapping/material_point.hpp"
#include "trackers/models/model.hpp"
#include "trackers/observation/sensor.hpp"
#include "trackers/state/transfer.hpp"

namespace limber::tracking {

/// The cameras beside the first. Each has a sensor, a view and cues of its own, and joins in from the first
/// frame in which it sees the object.
class SecondaryCameras {
 public:
  explicit SecondaryCameras(const Frame& first);

  /// Throws InputError unless `frame` has usable images of the same cameras as the first.
  void check(const Frame& frame) const;

  // These do for each camera that has an image what their namesakes do for the first.
  void load(const Frame& frame);
  /// For a model with other vertices, which they then join anew.
  void forget();

  void observe(const Points& predicted, double reach_m);
  void move_to(const Points& vertices);
  void match(const Round& round, std::vector<Match>& matches);

  /// A vertex is seen if any camera sees it, and the object is tracked if any bears it out.
  [[nodiscard]] FitQuality joined_with(FitQuality quality) const;
  [[nodiscard]] bool see(const shapes::MaterialPoint& point) const;

  [[nodiscard]] bool has_joined(int camera) const { return cameras_[camera].has_value(); }

  /// Ends a frame, whose fit the first camera's view shows. `down` is in the world's frame.
  void learn(const View& first, const Model& model, const FitQuality& quality,
             const std::optional<Eigen::Vector3d>& down);

  void serialise(const Archive& archive, const Model& model, const Transfer& transfer,
                 const std::optional<Eigen::Vector3d>& down);

 private:
  /// The frame in which a camera joined in, and the object in it.
  struct Arrival {
    Frame frame;
    cv::Mat1b mask;
    Points vertices;
  };

  struct SecondaryCamera {
    Arrival arrival;
    std::unique_ptr<Sensor> sensor;
    View view;
    Cues cues;

    void learn(const FitQuality& quality);
  };

  [[nodiscard]] SecondaryCamera secondary_of(Arrival arrival, const Model& model,
                                             const std::optional<Eigen::Vector3d>& down) const;

  Eigen::Isometry3d first_pose_;
  std::vector<std::optional<SecondaryCamera>> cameras_;
  std::vector<SecondaryCamera*> present_;  ///< Those that have joined, and have an image this time.
};

}  // namespace limber::tracking
