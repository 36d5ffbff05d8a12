#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace limber::test {

/// A seeded pattern without end.
class Paint {
 public:
  Paint(const cv::Scalar& mean, double contrast, int seed);

  [[nodiscard]] cv::Vec3f at(const cv::Vec2d& point) const;

 private:
  cv::Mat3f tile_;
};

/// A painted disc or ring, turned and stretched. Label 0 makes it part of the scenery.
struct Disc {
  int label = 1;
  const Paint* paint = nullptr;
  cv::Vec2d centre;
  cv::Vec2d radii;
  double angle = 0;
  double hole = 0;  ///< As a share of the radii.

  /// Where a point of the unit disc lies in the image.
  [[nodiscard]] cv::Vec2d place(const cv::Vec2d& material) const;
};

struct Drawing {
  cv::Mat3b picture;
  cv::Mat1b labels;
};

/// Later discs cover earlier ones. The backdrop is shifted by `pan`. `seed` is that of the camera's noise.
[[nodiscard]] Drawing draw(cv::Size size, const Paint& background, const cv::Vec2d& pan,
                           const std::vector<Disc>& discs, int seed);

/// Intersection over union.
[[nodiscard]] double overlap(const cv::Mat1b& one, const cv::Mat1b& other);

}  // namespace limber::test
