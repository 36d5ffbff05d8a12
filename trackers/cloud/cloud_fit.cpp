#include <fmt/core.h>

#include <limber/trackers/cloud_fit.hpp>
#include <opencv2/core.hpp>

#include "physics/energies/inertia.hpp"
#include "physics/energies/mapped_springs.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/orientation.hpp"
#include "trackers/cloud/gaps.hpp"
#include "trackers/cloud/point_warp.hpp"
#include "trackers/cloud/stand_in.hpp"
#include "trackers/estimation/registration.hpp"
#include "trackers/initialisation/pose.hpp"
#include "trackers/models/priors.hpp"

// All lengths in here are shares of the shape's size, so the result depends on no unit.
namespace limber {
namespace {

using Eigen::Vector3d;
using Samples = std::vector<Vector3d>;

constexpr double least_cloud_noise = 2e-3;  // The stand-in is no truer to the shape than this.

Mesh checked_shape(Mesh shape) {
  if (!shapes::is_whole(shape)) {
    throw InputError(
        "the shape has a vertex that is missing or not finite: number its vertices from zero, and repair it");
  }
  if (!shape.tetrahedra.empty()) {
    shapes::orient_volume(shape);
  }
  if (!shape.triangles.empty()) {
    shape.segments.clear();
    shape.radius_m = 0;
  }
  if (!(shapes::length_of(shape) + shapes::area_of(shape) > 0)) {
    throw InputError("the shape has no length and no area: give it segments, triangles or tetrahedra");
  }
  if (!(shape.radius_m >= 0 && std::isfinite(shape.radius_m))) {
    throw InputError(fmt::format("the shape's radius is {}: give 0 or more", shape.radius_m));
  }
  return shape;
}

/// At most `count` of them, in an order that owes nothing to that of a scan.
Samples some_of(Samples points, std::size_t count) {
  cv::RNG random(1);
  count = std::min(count, points.size());
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(points[i], points[i + random.next() % (points.size() - i)]);
  }
  points.resize(count);
  return points;
}

/// Drops the points that have far fewer neighbours than most. They would draw the unseen parts to them.
Samples without_loners(Samples points) {
  constexpr double most_room = 2.5;
  const Points all = shapes::to_points(points);
  const shapes::PointIndex index(all);
  const auto room_of = [&](const Vector3d& point) {
    std::array<int, 12> found{};
    return (all.col(index.nearest(point, found).back()) - point).norm();
  };
  std::vector<double> rooms(points.size());
  std::ranges::transform(points, rooms.begin(), room_of);
  const double limit = most_room * std::max(quantile(rooms, 0.4), least_cloud_noise);
  std::erase_if(points, [&](const Vector3d& point) { return room_of(point) > limit; });
  return points;
}

Samples samples_of(const Points& cloud) {
  constexpr std::size_t fewest = 10;
  Samples points;
  for (const auto& point : cloud.colwise()) {
    if (std::isfinite(point.squaredNorm())) {
      points.emplace_back(point);
    }
  }
  if (points.size() < fewest) {
    throw InputError(fmt::format("the cloud has {} finite points: give at least {}", points.size(), fewest));
  }
  return some_of(without_loners(some_of(std::move(points), 6000)), 1500);
}

/// Moves a rigid shape onto a cloud.
class CloudAligner {
 public:
  CloudAligner(const Mesh& shape, const Samples& cloud)
      : finder_(shape), cloud_(some_of(cloud, 100)), middle_(shapes::to_points(cloud_).rowwise().mean()) {}

  [[nodiscard]] tracking::Pose approach(tracking::Pose pose, int rounds) const {
    for (int round = 0; round < rounds; ++round) {
      tracking::PoseStep step(pose, 0.5);
      for (const tracking::Pull& pull : pulls_at(pose)) {
        step.add(pull, 1);
      }
      pose = step.taken(false);
    }
    return pose;
  }

  /// The best few of those that ICP finds from rotations all round.
  [[nodiscard]] std::vector<tracking::Pose> likely_poses() const {
    constexpr int finalists = 8;
    const Points& vertices = finder_.mesh().vertices;
    cv::RNG random(1);
    std::vector<tracking::Pose> poses;
    for (const Eigen::Matrix3d& rotation : tracking::rotations_all_round()) {
      // The cloud may be of the whole shape, or of any part.
      const Vector3d part = poses.size() % 2 == 0 ? Vector3d(vertices.rowwise().mean())
                                                  : Vector3d(vertices.col(random.next() % vertices.cols()));
      poses.push_back(approach({rotation, middle_ - rotation * part}, 10));
    }
    return tracking::best_of(poses, finalists, [&](const tracking::Pose& pose) {
      double sum = 0;
      for (const tracking::Pull& pull : pulls_at(pose)) {
        sum += pull.distance_m;
      }
      return sum;
    });
  }

 private:
  [[nodiscard]] std::vector<tracking::Pull> pulls_at(const tracking::Pose& pose) const {
    std::vector<tracking::Pull> pulls;
    for (const Vector3d& point : cloud_) {
      const tracking::CloudGap gap = finder_.gap_to(pose.rotation.transpose() * (point - pose.translation_m));
      const Vector3d place = pose.of(gap.at.of(finder_.mesh().vertices));
      pulls.push_back({place, pose.rotation * gap.direction, gap.distance_m});
      pulls.push_back({place, pose.rotation * gap.across, 0});
    }
    return pulls;
  }

  tracking::GapFinder finder_;
  Samples cloud_;
  Vector3d middle_;
};

struct Deformation {
  Points nodes;
  std::vector<double> gaps;
  double noise = 0;
  double energy = 0;

  /// As a negative log probability, if the cloud has that noise.
  [[nodiscard]] double cost(double cloud_noise) const {
    double sum = energy;
    for (const double gap : gaps) {
      sum -= 2 * std::log(robust_weight(gap, 2 * cloud_noise));
    }
    return sum;
  }
};

Mesh shown_by(const tracking::Model& model, const Points& nodes) {
  Mesh mesh = model.mesh;
  mesh.vertices = model.mapping->vertices(nodes);
  return mesh;
}

/// Matches and solves in turn. Each step is smooth over a span that narrows, so large motions come first.
Deformation deformed_onto(const Samples& cloud, const tracking::Model& model, const tracking::Pose& start) {
  constexpr int stages = 10;
  constexpr int rounds_per_stage = 4;
  constexpr double widest_span = 0.08;
  constexpr double narrowest_span = 0.005;
  const physics::Body& body = model.body;
  const std::vector<Segment> links =
      body.rest.tetrahedra.empty() ? shapes::links_of(body.rest) : body.couplings;
  const double spacing = shapes::mean_length(links, body.rest.vertices);
  const double each_link = std::sqrt(static_cast<double>(links.size()));
  physics::NewtonSystem system(body.node_count(), body.couplings);
  Deformation fit{start.of(body.rest).vertices, std::vector<double>(cloud.size())};
  std::vector<tracking::CloudGap> gaps(cloud.size());
  std::vector<tracking::Match> matches(cloud.size());

  for (int stage = 0; stage < stages; ++stage) {
    const double progress = stage / (stages - 1.0);
    const double span = widest_span * std::pow(narrowest_span / widest_span, progress);
    const std::vector<tracking::Coherence> coherence =
        tracking::coherence_of(body.rest, links, 10 * each_link / span, each_link * spacing / square(span));
    // It holds back what the cloud leaves free, such as sliding.
    const Eigen::VectorXd inertia = 0.03 * std::pow(0.03, progress) * body.mass_kg;
    for (int round = 0; round < rounds_per_stage; ++round) {
      Mesh shown = shown_by(model, fit.nodes);
      // A tube is thin at first, which brings it to the inner side of its points.
      shown.radius_m *= std::clamp(3 * progress - 1, 0.0, 1.0);
      const tracking::GapFinder finder(std::move(shown));
      std::ranges::transform(cloud, gaps.begin(),
                             [&](const Vector3d& point) { return finder.gap_to(point); });
      std::ranges::transform(gaps, fit.gaps.begin(), &tracking::CloudGap::distance_m);
      fit.noise = std::max(1.5 * quantile(fit.gaps, 0.5), least_cloud_noise);
      const tracking::Round reach{progress, (1 - progress) * quantile(fit.gaps, 0.98)};
      std::ranges::transform(gaps, matches.begin(), [&](const tracking::CloudGap& gap) -> tracking::Match {
        const double stiffness = reach.stiffness(gap.distance_m, fit.noise);
        return {gap.at, gap.at.of(finder.mesh().vertices) + gap.distance_m * gap.direction,
                physics::only_along(gap.direction, stiffness) + physics::only_along(gap.across, stiffness)};
      });

      const double pull = static_cast<double>(cloud.size()) / square(fit.noise);
      system.clear();
      physics::MappedSprings(*model.mapping, matches).linearise(fit.nodes, system);
      fit.energy = body.elasticity.linearise(fit.nodes, system);
      system.set_scale(pull);
      tracking::add_coherence(coherence, Points::Zero(3, body.node_count()), system);
      physics::Inertia(inertia, fit.nodes, 1).linearise(fit.nodes, system);
      fit.nodes += system.solve();
    }
  }
  return fit;
}

Points fitted_nodes(const tracking::Model& model, const Samples& cloud, bool finds_pose) {
  constexpr double must_gain = 0.9;  // Of two fits that are about as good, the earlier is the nearer.
  const CloudAligner aligner(model.mesh, cloud);
  std::vector<Deformation> fits;
  for (const tracking::Pose& start :
       finds_pose ? aligner.likely_poses() : std::vector{tracking::Pose(), aligner.approach({}, 30)}) {
    fits.push_back(deformed_onto(cloud, model, start));
  }
  const double noise = std::ranges::min(fits, {}, &Deformation::noise).noise;
  const Deformation* best = &fits.front();
  for (const Deformation& fit : fits) {
    if (fit.cost(noise) < (finds_pose ? 1 : must_gain) * best->cost(noise)) {
      best = &fit;
    }
  }
  return best->nodes;
}

}  // namespace

CloudFit fit_to_cloud(const Mesh& shape, const Points& cloud, const CloudFitOptions& options) {
  if (!(options.stiffness >= 1e-6 && options.stiffness <= 1e6)) {
    throw InputError(fmt::format("the stiffness is {}: give one from 1e-6 to 1e6", options.stiffness));
  }
  Mesh small = checked_shape(shape);
  const Vector3d low = shape.vertices.rowwise().minCoeff();
  const Vector3d high = shape.vertices.rowwise().maxCoeff();
  const Vector3d centre = (low + high) / 2;
  const double size =
      shape.triangles.empty() && shape.tetrahedra.empty() ? shapes::length_of(shape) : (high - low).norm();
  const auto shrunk = [=](const Points& points) -> Points { return (points.colwise() - centre) / size; };
  small.vertices = shrunk(small.vertices);
  small.radius_m /= size;
  const Points small_cloud = shrunk(cloud);

  const Samples samples = samples_of(small_cloud);
  const Points picked = shapes::to_points(samples);
  if (const double spread = shapes::diagonal_of(picked); spread > 8 || spread < 0.02) {
    throw InputError(
        fmt::format("the shape is {:.3g} long but the cloud {:.3g}: give both in one unit, and crop the "
                    "cloud to the object",
                    size, spread * size));
  }
  const tracking::Model model = tracking::stand_in_for(small, options.stiffness);
  const Points nodes = fitted_nodes(model, samples, options.finds_pose);

  CloudFit fit{shape, {}, Eigen::VectorXd(cloud.cols())};
  fit.warp =
      [=, field = std::make_shared<const tracking::PointWarp>(model.body.rest, nodes)](const Points& points) {
        Points warped = shrunk(points);
        for (auto point : warped.colwise()) {
          point = centre + size * field->of(point);
        }
        return warped;
      };
  fit.mesh.vertices = fit.warp(shape.vertices);
  const tracking::GapFinder finder(shown_by(model, nodes));
  for (Eigen::Index i = 0; i < cloud.cols(); ++i) {
    fit.gaps_m[i] = std::isfinite(small_cloud.col(i).squaredNorm())
                        ? size * finder.gap_to(small_cloud.col(i)).distance_m
                        : std::numeric_limits<double>::quiet_NaN();
  }
  return fit;
}

}  // namespace limber
