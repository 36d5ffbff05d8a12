#include "trackers/observation/particle_filter.hpp"

#include <numeric>
#include <opencv2/imgproc.hpp>
#include "core/archive.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

double extent_px(const ImageCurve& sketch) {
  return std::max(shapes::diagonal_of(sketch.line), 1.0);
}

Eigen::Affine2d map_of(const Eigen::Vector<double, 6>& pose, const Eigen::Vector2d& middle, double size_px) {
  Eigen::Matrix2d strain;
  strain << pose[3] + pose[4], pose[5], pose[5], pose[3] - pose[4];
  Eigen::Affine2d map = Eigen::Affine2d::Identity();
  map.linear() = Eigen::Rotation2Dd(pose[2]).matrix() * (Eigen::Matrix2d::Identity() + strain);
  map.translation() = middle + size_px * pose.head<2>() - map.linear() * middle;
  return map;
}

/// Places on the object and just off it. A good pose has the object's colours on the first kind only.
struct MeasurementLines {
  Eigen::Matrix2Xd on;
  Eigen::Matrix2Xd off;

  MeasurementLines(const ImageCurve& sketch, double gap_px) : on(2, count), off(2, count) {
    for (int k = 0; k < count; ++k) {
      const Eigen::Index index = k * sketch.line.cols() / count;
      const Eigen::Vector2d normal = sketch.normal_at(index);
      const bool is_curve = sketch.radius_px > 0;
      on.col(k) = sketch.line.col(index) - (is_curve ? 0 : gap_px) * normal;
      off.col(k) =
          sketch.line.col(index) + (is_curve && k % 2 == 0 ? -1 : 1) * (sketch.radius_px + gap_px) * normal;
    }
  }

  [[nodiscard]] double contrast(const cv::Mat1f& likeness, const Eigen::Affine2d& map) const {
    const auto at = [&](const Eigen::Vector2d& place) {
      const cv::Point pixel = vision::nearest_pixel(map * place);
      return cv::Rect({}, likeness.size()).contains(pixel) ? likeness(pixel) : 0;
    };
    double sum = 0;
    for (int k = 0; k < count; ++k) {
      sum += at(on.col(k)) - at(off.col(k));
    }
    return sum / count;
  }

  static constexpr int count = 40;
};

}  // namespace

cv::Mat1f ParticleFilter::likeness_in(const vision::Observation& frame) const {
  constexpr float unforeseen = 0.1F;
  const float* object = object_colours_.density()[0];
  const float* other = other_colours_.density()[0];
  cv::Mat1f likeness(frame.color.size());
  std::transform(frame.color[0], frame.color[0] + frame.color.total(), likeness[0],
                 [&](const cv::Vec3b& colour) {
                   const int bin = bins_.of(colour);
                   return object[bin] / (object[bin] + other[bin] + unforeseen);
                 });
  return likeness;
}

/// How a pose varies when its shift varies by `spread`. Things move more readily than they deform.
ParticleFilter::Pose ParticleFilter::noise(double spread) {
  constexpr double most_turn_rad = 0.25;
  const double turn = std::min(2 * spread, most_turn_rad);
  Pose pose;
  pose << spread, spread, turn, turn / 4, turn / 8, turn / 8;
  for (double& part : pose) {
    part = random_.gaussian(part);
  }
  return pose;
}

/// Systematic resampling. The best particle comes first.
void ParticleFilter::resample(const std::vector<double>& log_weights) {
  const auto best = std::ranges::max_element(log_weights);
  std::vector<double> reached(log_weights.size());
  std::transform_inclusive_scan(log_weights.begin(), log_weights.end(), reached.begin(), std::plus(),
                                [&](double log_weight) { return std::exp(log_weight - *best); });
  std::vector<Particle> chosen{particles_[best - log_weights.begin()]};
  const double stride = reached.back() / static_cast<double>(particles_.size());
  for (double mark = random_.uniform(0.0, stride); chosen.size() < particles_.size(); mark += stride) {
    chosen.push_back(particles_[std::ranges::lower_bound(reached, mark) - reached.begin()]);
  }
  particles_ = std::move(chosen);
}

Eigen::Affine2d ParticleFilter::search(const vision::Observation& frame, const ImageCurve& last) {
  constexpr double usual_surprise = 0.03;  // In sizes of the object, like the next two.
  constexpr double sudden_surprise = 0.5;
  constexpr std::array blurs{0.06, 0.03, 0.015, 0.008};
  constexpr double kept_pace = 0.7;
  constexpr double sharpness = 20;  // What a perfect fit is worth, as log odds against none.

  for (std::size_t index = 0; index < particles_.size(); ++index) {
    auto& [pose, start, pace] = particles_[index];
    pace = kept_pace * (pose - start);
    start = pose;
    // Some go on, some stop, and half are ready for anything.
    pose += (index % 4 == 0 ? 1 : 0) * pace + noise(index < 4        ? 0
                                                    : index % 2 == 0 ? usual_surprise
                                                                     : sudden_surprise);
  }

  const double size_px = extent_px(last);
  const Eigen::Vector2d middle = last.line.rowwise().mean();
  const cv::Mat1f likeness = likeness_in(frame);
  std::vector<double> fits(particles_.size());
  std::vector<double> log_weights(particles_.size());
  cv::Mat1f blurred;
  for (const double blur : blurs) {
    const int reach_px = nearest_int(1.5 * blur * size_px);
    cv::blur(likeness, blurred, {2 * reach_px + 1, 2 * reach_px + 1});
    const MeasurementLines feelers(last, reach_px + 1.5);
    for (std::size_t index = 0; index < particles_.size(); ++index) {
      Pose& pose = particles_[index].pose;
      pose += index > 0 && blur < blurs.front() ? noise(blur) : Pose::Zero();
      fits[index] = feelers.contrast(blurred, map_of(pose, middle, size_px));
    }
    // Blur fades a thin object, so a fit counts relative to the best, unless even that shows nothing.
    const double fading = last.radius_px > 0 ? std::min(last.radius_px / (reach_px + 0.5), 1.0) : 1;
    const double good_fit = std::max(std::ranges::max(fits), 0.3 * fading);
    for (std::size_t index = 0; index < particles_.size(); ++index) {
      const auto& [pose, start, pace] = particles_[index];
      // Heavy tails: a jump is unlikely, but a long one hardly more so than a short one.
      const double surprise = std::min((pose - start - pace).norm(), (pose - start).norm()) / usual_surprise;
      const double deformation = (pose - start).tail<3>().norm() / usual_surprise;
      log_weights[index] =
          sharpness * fits[index] / good_fit - std::log1p(square(surprise)) - square(deformation) / 2;
    }
    resample(log_weights);
  }
  best_ = particles_.front().pose;
  return map_of(best_, middle, size_px);
}

void ParticleFilter::learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) {
  const bool is_marked = !frame.given_mask.empty();
  for (Particle& particle : particles_) {
    particle = is_marked ? Particle() : Particle{particle.pose - best_, particle.start - best_};
  }
  best_.setZero();
  if (is_sound || is_marked) {
    const cv::Mat1b covered = found.drawn(frame.color.size());
    for (int v = 0; v < covered.rows; ++v) {
      for (int u = v % 2; u < covered.cols; u += 2) {
        if (frame.is_object({u, v}) == (covered(v, u) != 0)) {
          (covered(v, u) != 0 ? object_colours_ : other_colours_).count(bins_.of(frame.color(v, u)));
        }
      }
    }
    object_colours_.learn();
    other_colours_.learn();
  }
}

void ParticleFilter::serialise(const Archive& archive) {
  const std::size_t count = particles_.size();
  archive.column("poses", particles_, &Particle::pose);
  archive.column("starts", particles_, &Particle::start);
  archive.require(particles_.size() == count, "poses");
  object_colours_.serialise(archive / "object");
  other_colours_.serialise(archive / "other");
  archive.hint("random", random_.state);
}

}  // namespace limber::tracking
