#include "tests/level_set/clips.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace limber::test {
namespace {

constexpr int tile_side = 256;

cv::Matx22d turn_by(double angle) {
  return {std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle)};
}

void add_disc(const Disc& disc, cv::Mat3f& picture, cv::Mat1b& labels) {
  constexpr double paint_per_radius = 25;
  const cv::Matx22d to_material =
      cv::Matx22d::diag({1 / disc.radii[0], 1 / disc.radii[1]}) * turn_by(-disc.angle);
  const double radius = std::min(disc.radii[0], disc.radii[1]);
  for (int y = 0; y < picture.rows; ++y) {
    for (int x = 0; x < picture.cols; ++x) {
      const cv::Vec2d material = to_material * (cv::Vec2d(x, y) - disc.centre);
      const double out = cv::norm(material);
      const double depth = radius * (disc.hole > 0 ? std::min(1 - out, out - disc.hole) : 1 - out);
      if (depth > -0.5) {
        picture(y, x) +=
            (disc.paint->at(paint_per_radius * material) - picture(y, x)) * std::min(depth + 0.5, 1.0);
        labels(y, x) = depth > 0 ? disc.label : labels(y, x);
      }
    }
  }
}

}  // namespace

Paint::Paint(const cv::Scalar& mean, double contrast, int seed) : tile_(tile_side, tile_side, cv::Vec3f()) {
  cv::RNG random(seed);
  for (const double grain : {1.2, 4.0}) {
    cv::Mat3f layer(tile_.size());
    random.fill(layer, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(2.5 * grain * contrast));
    cv::GaussianBlur(layer, layer, {}, grain);
    tile_ += layer;
  }
  tile_ += mean;
}

cv::Vec3f Paint::at(const cv::Vec2d& point) const {
  const cv::Point corner(cvFloor(point[0]), cvFloor(point[1]));
  const auto texel = [&](int right, int down) {
    return tile_(cv::borderInterpolate(corner.y + down + tile_side / 2, tile_side, cv::BORDER_REFLECT),
                 cv::borderInterpolate(corner.x + right + tile_side / 2, tile_side, cv::BORDER_REFLECT));
  };
  const auto row = [&](int down) {
    return texel(0, down) + (texel(1, down) - texel(0, down)) * (point[0] - corner.x);
  };
  return row(0) + (row(1) - row(0)) * (point[1] - corner.y);
}

cv::Vec2d Disc::place(const cv::Vec2d& material) const {
  return centre + turn_by(angle) * material.mul(radii);
}

Drawing draw(cv::Size size, const Paint& background, const cv::Vec2d& pan, const std::vector<Disc>& discs,
             int seed) {
  constexpr double noise_levels = 2;
  cv::Mat3f picture(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      picture(y, x) = background.at(cv::Vec2d(x, y) - pan);
    }
  }
  Drawing drawing{{}, cv::Mat1b::zeros(size)};
  for (const Disc& disc : discs) {
    add_disc(disc, picture, drawing.labels);
  }
  cv::Mat3f noise(size);
  cv::RNG(seed + 1).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(noise_levels));
  cv::add(picture, noise, drawing.picture, cv::noArray(), CV_8U);
  return drawing;
}

double overlap(const cv::Mat1b& one, const cv::Mat1b& other) {
  return cv::countNonZero(one & other) / std::max(1.0, static_cast<double>(cv::countNonZero(one | other)));
}

}  // namespace limber::test
