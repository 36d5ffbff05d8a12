#pragma once

#include <functional>

#include <limber/plane.hpp>
#include "tests/rooms.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::test {

inline const Camera camera{.fx = 300, .fy = 300, .cx = 159.5, .cy = 119.5};
inline const cv::Size image_size(320, 240);
inline const cv::Vec3b grey(120, 120, 120);
inline const cv::Vec3b red(40, 50, 200);

/// A plane through the point at `distance_m` straight ahead, for a camera that looks down by `pitch_rad`.
inline Plane table_at(double distance_m, double pitch_rad) {
  return {{0, -std::cos(pitch_rad), -std::sin(pitch_rad)}, -distance_m * std::sin(pitch_rad)};
}

/// A plane that squarely faces the camera.
inline Plane wall_at(double distance_m) {
  return {{0, 0, -1}, -distance_m};
}

inline cv::Mat1b region(const std::vector<cv::Point>& polygon) {
  cv::Mat1b mask(image_size, 0);
  cv::fillPoly(mask, polygon, 255);
  return mask;
}

inline cv::Mat1b region(const cv::Rect& box) {
  cv::Mat1b mask(image_size, 0);
  mask(box) = 255;
  return mask;
}

/// The area that two masks share over the area that they cover.
inline double overlap(const cv::Mat1b& a, const cv::Mat1b& b) {
  return 1.0 * cv::countNonZero(a & b) / cv::countNonZero(a | b);
}

/// An image made by casting rays at shapes in closed form. Each `add` returns where its shape is in front.
class Scene {
 public:
  /// `depth_at` takes the x and y of a ray whose z is 1, and gives 0 for a miss.
  cv::Mat1b add(const std::function<double(double, double)>& depth_at, const cv::Vec3b& colour,
                const cv::Mat1b& within) {
    cv::Mat1b shown(image_size, 0);
    const cv::Rect box = cv::boundingRect(within);
    for (int v = box.y; v < box.br().y; ++v) {
      for (int u = box.x; u < box.br().x; ++u) {
        const double z =
            within(v, u) != 0 ? depth_at((u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy) : 0;
        if (z > 0 && (depth_(v, u) == 0 || z < depth_(v, u))) {
          depth_(v, u) = static_cast<float>(z);
          color_(v, u) = colour;
          shown(v, u) = 255;
        }
      }
    }
    return shown;
  }

  cv::Mat1b add(const Plane& plane, const cv::Vec3b& colour = grey,
                const cv::Mat1b& within = {image_size, 255}) {
    const cv::Point3d normal(plane.normal.x(), plane.normal.y(), plane.normal.z());
    return add([&](double x, double y) { return plane.offset_m / normal.dot({x, y, 1}); }, colour, within);
  }

  cv::Mat1b add_ball(const Eigen::Vector3d& centre, double radius_m, const cv::Vec3b& colour = red) {
    const cv::Point3d c(centre.x(), centre.y(), centre.z());
    const auto depth_at = [&](double x, double y) {
      const cv::Point3d ray(x, y, 1);
      const double discriminant = square(ray.dot(c)) - ray.dot(ray) * (c.dot(c) - square(radius_m));
      return discriminant < 0 ? 0 : (ray.dot(c) - std::sqrt(discriminant)) / ray.dot(ray);
    };
    const cv::Rect around = grown({nearest_pixel(camera.project(centre)), cv::Size(1, 1)},
                                  nearest_int(2 * radius_m * camera.fx / c.z));
    return add(depth_at, colour, region(around & cv::Rect({}, image_size)));
  }

  /// A depth image that is infinite where it shows nothing.
  cv::Mat1b add(const cv::Mat1f& depth) {
    const auto depth_at = [&](double x, double y) { return depth(nearest_pixel(camera.project({x, y, 1}))); };
    return add(depth_at, red, depth < 1e9);
  }

  /// The exact depth.
  [[nodiscard]] const cv::Mat1f& depth() const { return depth_; }

  /// What a noisy sensor sees.
  [[nodiscard]] Observation observed(int seed = 1, double noise_per_m = 2e-3) const {
    cv::RNG random(seed);
    cv::Mat1f depth_noise(image_size);
    cv::Mat3s colour_noise(image_size);
    random.fill(depth_noise, cv::RNG::NORMAL, 0, noise_per_m);
    random.fill(colour_noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(3));
    Frame frame;
    frame.camera = camera;
    frame.depth = depth_ + depth_noise.mul(depth_.mul(depth_));
    cv::add(color_, colour_noise, frame.color, cv::noArray(), CV_8U);
    Observation observation;
    observation.load(frame);
    observation.noise_per_m = noise_per_m;
    return observation;
  }

 private:
  cv::Mat1f depth_ = cv::Mat1f::zeros(image_size);
  cv::Mat3b color_ = cv::Mat3b::zeros(image_size);
};

/// A frame that is taken to be segmented as `mask`.
inline Observation segmented(Observation frame, const cv::Mat1b& mask) {
  frame.object = mask;
  frame.background = ~mask;
  frame.region = frame.bounds();
  return frame;
}

}  // namespace limber::test
