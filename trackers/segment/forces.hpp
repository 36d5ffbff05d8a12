#pragma once

#include <memory>
#include <vector>

#include "shapes/level_set/runs.hpp"
#include "trackers/segment/channels.hpp"

namespace limber::tracking::segmentation {

/// What an image does to an outline. No force depends on the image's brightness or contrast.
class Force {
 public:
  virtual ~Force() = default;

  /// How hard it pushes the outline at `point` along its outward `normal`. About 1 at full strength.
  /// `balloon` is a push that it adds wherever the image does not stop it.
  [[nodiscard]] virtual float outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& normal,
                                       float balloon) const = 0;

  virtual void learn(const std::vector<shapes::CellRun>& /*inside*/) {}
};

/// The data term of Chan and Vese (2001): 1 on the mean colour of the inside, -1 on that of the outside.
class RegionForce final : public Force {
 public:
  explicit RegionForce(Channels channels);

  [[nodiscard]] float outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& normal,
                               float balloon) const override;
  [[nodiscard]] float outwards(int cell, float balloon) const;

  void learn(const std::vector<shapes::CellRun>& inside) override;
  void learn_change(const std::vector<int>& gained, const std::vector<int>& lost);

 private:
  /// The sum of each channel, and last the number of cells.
  [[nodiscard]] Eigen::Vector4d sums_over(const shapes::CellRun& run) const;
  void compare_means();

  Channels channels_;
  Eigen::Vector4d all_ = Eigen::Vector4d::Zero();
  Eigen::Vector4d inside_ = Eigen::Vector4d::Zero();
  Eigen::Vector3f between_means_ = Eigen::Vector3f::Zero();
  Eigen::Vector3f weights_ = Eigen::Vector3f::Zero();
};

/// Climbs the logarithm of the edge strength, so that all clear edges hold alike. For a level set this is the
/// geodesic active contour (Caselles et al. 1997) divided by its edge function: it rests in the same places,
/// but does not crawl on its way there.
class EdgeForce final : public Force {
 public:
  EdgeForce(shapes::Field edges, double blur_px);

  [[nodiscard]] float outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& normal,
                               float balloon) const override;

 private:
  shapes::Field edges_;
  float blur_px_;
  float faint_;
};

/// Follows the direction of the gradient vector flow. For images only.
class FlowForce final : public Force {
 public:
  FlowForce(shapes::Field edges, double blur_px);

  [[nodiscard]] float outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& normal,
                               float balloon) const override;

 private:
  shapes::Field edges_;
  float blur_px_;
  std::array<shapes::Field, 2> flow_;
};

/// For an image that two colours do not describe, such as a photograph. It parts the mean colours on either
/// side of the nearest stretch of `start` (after Lankton and Tannenbaum, 2008), and draws the outline back to
/// that. There is none unless `start` follows a border.
[[nodiscard]] std::unique_ptr<Force> local_force(const Channels& channels, const shapes::Field& start);

/// Takes the region where `sides` is negative most of the way that the region force would, by whole cells.
/// It visits only the cells beside those that changed, so a long way costs no more than the area swept.
void flood(shapes::Field& sides, RegionForce& force, float balloon, float smoothness_px);

}  // namespace limber::tracking::segmentation
