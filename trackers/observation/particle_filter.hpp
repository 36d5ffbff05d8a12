#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "trackers/observation/image_segmenter.hpp"
#include "vision/segmentation/colour_histogram.hpp"

namespace limber::tracking {

/// Keeps many guesses at how a shape has moved, turned and stretched, so that a sudden move or a distractor
/// does not lose it. This is CONDENSATION (Isard and Blake 1998) over the affine maps of the latest fit, with
/// annealing (Deutscher et al. 2000) so that a few hundred particles cover a wide area.
class ParticleFilter {
 public:
  explicit ParticleFilter(int count) : particles_(count) {}

  /// The likeliest map from the last fit to the object in this frame, in the frame's pixels.
  [[nodiscard]] Eigen::Affine2d search(const vision::Observation& frame, const ImageCurve& last);

  /// Makes the guesses relative to a new fit, and learns the object's colours if that `is_sound`.
  void learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound);

  void serialise(const Archive& archive);

 private:
  /// A shift in sizes of the object, a turn, a growth, and two shears, about the middle of the last fit.
  using Pose = Eigen::Vector<double, 6>;

  struct Particle {
    Pose pose = Pose::Zero();
    Pose start = Pose::Zero();  ///< Its pose in the last frame,
    Pose pace = Pose::Zero();   ///< and its step into that one.
  };

  [[nodiscard]] cv::Mat1f likeness_in(const vision::Observation& frame) const;
  [[nodiscard]] Pose noise(double spread);
  void resample(const std::vector<double>& log_weights);

  std::vector<Particle> particles_;
  Pose best_ = Pose::Zero();
  vision::ColourBins bins_;
  vision::ColourHistogram object_colours_;
  vision::ColourHistogram other_colours_;
  cv::RNG random_;
};

}  // namespace limber::tracking
