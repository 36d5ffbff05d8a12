#include "trackers/cues/subsets.hpp"

#include <Eigen/LU>

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

constexpr double sure_correlation = 0.75;

/// The least-squares slopes, at `centre`, of whatever the vertices near it carry.
std::vector<std::pair<int, Eigen::RowVector2d>> slopes_round(const Eigen::Vector2d& centre, double radius,
                                                             const Eigen::Matrix2Xd& pixels) {
  Eigen::Matrix2Xd spokes = (pixels.colwise() - centre) / radius;
  const Eigen::ArrayXd distances = spokes.colwise().squaredNorm();
  const Eigen::ArrayXd nearness =
      (distances < distances.minCoeff() + 4).select((distances.minCoeff() - distances).exp(), 0);
  spokes.colwise() -= Eigen::Vector2d(spokes.lazyProduct(nearness.matrix()) / nearness.sum());
  const Eigen::Matrix2Xd weighted = spokes * nearness.matrix().asDiagonal();
  const Eigen::Matrix2d inverse =
      (weighted.lazyProduct(spokes.transpose()) + 1e-9 * Eigen::Matrix2d::Identity()).inverse();
  std::vector<std::pair<int, Eigen::RowVector2d>> slopes;
  for (int vertex = 0; vertex < pixels.cols(); ++vertex) {
    if (nearness[vertex] > 0) {
      slopes.emplace_back(vertex, (inverse * weighted.col(vertex)).transpose() / radius);
    }
  }
  return slopes;
}

/// Shade changes it little.
cv::Vec3f tint_at(const cv::Mat3b& picture, const Eigen::Vector2d& pixel) {
  constexpr double dark = 20;
  const cv::Rect box =
      vision::grown({vision::nearest_pixel(pixel), cv::Size(1, 1)}, 1) & cv::Rect({}, picture.size());
  cv::Vec3f sum = cv::Vec3f::all(dark * box.area() + 1);
  for (int at = 0; at < box.area(); ++at) {
    sum += cv::Vec3f(picture(box.y + at / box.width, box.x + at % box.width));
  }
  return sum / (sum[0] + sum[1] + sum[2]);
}

}  // namespace

void SubsetCue::take_texture(const View& view, const cv::Mat1b& mask) {
  constexpr double widest_subset = 0.8;  // As a share of the object's width.
  constexpr double most_samples = 70000;
  const vision::Observation& frame = view.frame();
  const vision::GreyLevels first = vision::grey_levels(frame.color);
  const cv::Rect box = cv::boundingRect(mask);
  const double spacing_px = shapes::mean_length(shapes::links_of(view.mesh()), view.mesh().vertices) /
                            frame.pixel_size_m(view.distance_m());
  cv::Mat1f to_outline;
  cv::distanceTransform(mask, to_outline, cv::DIST_L2, cv::DIST_MASK_3);
  const double width_px =
      std::min<double>(2 * cv::norm(to_outline, cv::NORM_INF), std::min(box.width, box.height));
  int finest = 0;
  while (cv::countNonZero(mask) > most_samples * (1 << (2 * finest))) {
    ++finest;
  }
  for (int rank = finest; rank < std::ssize(first) &&
                          (rank == finest || (vision::Subset::side << rank) < widest_subset * width_px);
       ++rank) {
    // The finest subsets keep clear of the background. The others take in the outline, which guides a blank
    // border.
    const int level = rank == finest ? std::max(rank - 1, 0) : rank;
    cv::Mat1f usable;
    cv::Mat(to_outline > (rank == finest ? 1.5 : 0)).convertTo(usable, CV_32F, 1.0 / 255);
    for (int halvings = 0; halvings < level; ++halvings) {
      cv::pyrDown(usable, usable);
    }
    Layer& layer = layers_.emplace_back();
    // Coarse subsets are few, so they overlap.
    const int step = (vision::Subset::side << rank) / (rank < finest + 2 ? 1 : 2);
    for (int v = box.y + step - (vision::Subset::side << rank); v < box.br().y; v += step) {
      for (int u = box.x + step - (vision::Subset::side << rank); u < box.br().x; u += step) {
        const vision::Subset subset(first, usable, level, Eigen::Vector2d(u, v), 1 << rank);
        if (subset.is_usable()) {
          const shapes::Stencil at =
              shapes::closest_on_mesh(frame.camera.back_project(subset.centre(), view.distance_m()),
                                      view.mesh())
                  .at;
          layer.push_back({subset, at, subset.centre() - frame.camera.project(at.of(view.mesh().vertices)),
                           slopes_round(subset.centre(), std::max(0.4 * subset.width(), 0.75 * spacing_px),
                                        view.pixels()),
                           tint_at(frame.color, subset.centre())});
        }
      }
    }
  }
}

Eigen::Matrix2d SubsetCue::warp_at(const Anchored& anchored, const View& view) {
  Eigen::Matrix2d warp = Eigen::Matrix2d::Zero();
  for (const auto& [vertex, slope] : anchored.slopes) {
    warp += view.pixels().col(vertex) * slope;
  }
  return warp;
}

void SubsetCue::find(Layer& layer, const View& view, int search) const {
  const vision::Observation& frame = view.frame();
  for (Anchored& anchored : layer) {
    auto& [subset, at, offset, slopes, colour, found] = anchored;
    const Eigen::Matrix2d warp = warp_at(anchored, view);
    const Eigen::Vector2d guess = frame.camera.project(at.of(view.mesh().vertices)) + warp * offset;
    found = frame.bounds().contains(vision::nearest_pixel(guess)) ? subset.find(picture_, guess, warp, search)
                                                                  : std::nullopt;
    if (found) {
      found->pixel -= warp * offset;
    }
  }
}

Eigen::Vector2d SubsetCue::median_step(const Layer& layer, const View& view) {
  std::vector<double> right;
  std::vector<double> down;
  for (const Anchored& anchored : layer) {
    if (const auto& found = anchored.found; found && found->correlation > sure_correlation) {
      const Eigen::Vector2d step =
          found->pixel - view.frame().camera.project(anchored.at.of(view.mesh().vertices));
      right.push_back(step.x());
      down.push_back(step.y());
    }
  }
  return {quantile(right, 0.5), quantile(down, 0.5)};
}

void SubsetCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  constexpr double least_correlation = 0.5;
  const vision::Observation& frame = view.frame();
  const double pixel_m = frame.pixel_size_m(view.distance_m());
  const auto count = static_cast<int>(layers_.size());
  if (count == 0) {
    return;
  }
  if (round.is_first()) {
    picture_ = vision::grey_levels(frame.color);
  }
  // The last two rounds that measure have the finest layer.
  const int rank =
      std::clamp(nearest_int((count - 1) * (1 - round.progress / (measured_by - 0.15))), 0, count - 1);
  if (round.progress < measured_by) {
    const double pitch_px =
        layers_[rank].empty() ? 1 : layers_[rank].front().subset.width() / vision::Subset::side;
    const int search =
        round.is_first() ? std::clamp(nearest_int(round.reach_m / pixel_m / pitch_px), 1, 8) : 0;
    find(layers_[rank], view, search);
  }
  // A wide search finds false likenesses, which disagree with how most subsets have moved.
  const Eigen::Vector2d common_px =
      round.is_first() ? median_step(layers_[rank], view) : Eigen::Vector2d::Zero();
  for (int each = rank; each < std::min(rank + 2, count); ++each) {
    for (const Anchored& anchored : layers_[each]) {
      if (const auto& found = anchored.found; found && found->correlation > least_correlation) {
        // A coarse subset averages over a part that may bend.
        const double bending_px = (each == 0 ? 0.002 : 0.01) * anchored.subset.width();
        const Eigen::Matrix2d identity = Eigen::Matrix2d::Identity();
        const Eigen::Matrix2d information =
            ((found->information + 1e-6 * identity).inverse() + square(bending_px) * identity).inverse();
        const Eigen::Vector2d step_px =
            found->pixel - frame.camera.project(anchored.at.of(view.mesh().vertices));
        const Eigen::Vector2d own_px = step_px - common_px;
        const double surprise = std::sqrt(own_px.dot(information * own_px) / information.trace());
        const double tolerance_px =
            round.is_first() ? anchored.subset.width() / 2 : round.reach_m / pixel_m + 2 * bending_px;
        const double belief = square((found->correlation - least_correlation) / (1 - least_correlation)) *
                              square(robust_weight(surprise, tolerance_px));
        matches.push_back(
            flat_match(view, anchored.at, pixel_m * step_px, belief / square(pixel_m) * information));
      }
    }
  }
}

void SubsetCue::learn(const View& view) {
  if (layers_.empty()) {
    take_texture(view, view.frame().given_mask.empty()
                           ? cv::Mat1b((view.frame().object > 0) & (view.rendering().element >= 0))
                           : view.frame().given_mask);
  } else {
    best_correlation_ = std::max(best_correlation_, median_correlation());
  }
}

double SubsetCue::median_correlation() const {
  std::vector<double> correlations;
  for (const Anchored& anchored : layers_.front()) {
    if (anchored.found) {
      correlations.push_back(anchored.found->correlation);
    }
  }
  return quantile(correlations, 0.5);
}

bool SubsetCue::needs_renewal(const View& view) const {
  constexpr double least_share = 0.8;  // What is not in place now could never be found again.
  // Each level of the two pyramids is blurred alike in all directions, which such a stretch undoes.
  constexpr double most_aspect = 1.7;
  constexpr double most_fading = 0.08;        // Of the correlation.
  constexpr double clear_correlation = 0.88;  // A fainter print holds the mesh too loosely to be taken anew.
  if (layers_.empty() || best_correlation_ < clear_correlation ||
      share_in_place(view).value_or(0) < least_share) {
    return false;
  }
  std::vector<double> aspects;
  for (const Anchored& anchored : layers_.front()) {
    const Eigen::Matrix2d warp = warp_at(anchored, view);
    aspects.push_back(warp.squaredNorm() / std::abs(warp.determinant()));
  }
  return quantile(aspects, 0.5) > most_aspect + 1 / most_aspect ||
         median_correlation() < std::min(best_correlation_ - most_fading, clear_correlation);
}

std::optional<double> SubsetCue::share_in_place(const View& view) const {
  double in_place = 0;
  double telling = 0;
  for (const auto& [subset, at, offset, slopes, colour, found] : layers_.front()) {
    const Eigen::Vector2d pixel = view.frame().camera.project(at.of(view.mesh().vertices));
    // Small subsets find some likeness anywhere, so only one where the mesh has it proves anything.
    in_place += static_cast<int>(found && found->correlation > sure_correlation &&
                                 (found->pixel - pixel).norm() < 0.08 * subset.width());
    telling +=
        static_cast<int>(view.frame().bounds().contains(vision::nearest_pixel(pixel)) && !subset.is_blank());
  }
  return telling + in_place > 0 ? std::optional(in_place / std::max(telling, 1.0)) : std::nullopt;
}

/// Half of it may well be covered or folded away.
std::optional<double> SubsetCue::familiarity(const View& view) const {
  return layers_.empty() ? 1 : std::min(2 * share_in_place(view).value_or(0), 1.0);
}

std::optional<Recognition> SubsetCue::recognise(const View& view) const {
  constexpr double same_tint = 0.06;
  constexpr double share_by_chance = 0.1;
  if (layers_.empty()) {
    return std::nullopt;
  }
  const vision::Observation& frame = view.frame();
  // Each subset votes for the vertices round it. One that is not found may just be blank, so its tint counts
  // too.
  const Mesh& mesh = view.mesh();
  Eigen::VectorXd votes = Eigen::VectorXd::Zero(mesh.vertices.cols());
  for (const Anchored& anchored : layers_.front()) {
    const Eigen::Vector2d pixel = frame.camera.project(anchored.at.of(mesh.vertices));
    const bool is_found = anchored.found && anchored.found->correlation > sure_correlation;
    const bool is_alike = cv::norm(tint_at(frame.color, pixel) - anchored.colour) < same_tint;
    for (const auto& [vertex, share] : anchored.at) {
      votes[vertex] += share * (is_found ? 1 : !is_alike ? -1 : anchored.subset.is_blank() ? 0.3 : -0.3);
    }
  }
  cv::Mat1b shown = cv::Mat1b::zeros(frame.size());
  for (int index = 0; index < std::ssize(mesh.triangles); ++index) {
    const auto [a, b, c] = mesh.triangles[index];
    if (votes[a] + votes[b] + votes[c] >= 0 && view.normal_of(index).z() < 0) {
      const auto pixel = [&](int vertex) {
        return vision::nearest_pixel(view.pixels().col(vertex).cwiseMax(-1e4).cwiseMin(1e4));
      };
      const std::array corners{pixel(a), pixel(b), pixel(c)};
      cv::fillConvexPoly(shown, corners.data(), 3, 255);
    }
  }
  cv::dilate(shown, shown, cv::Mat(), {-1, -1}, 2);  // Points may lie just off the mesh.
  return Recognition{shown, share_in_place(view).value_or(1) / share_by_chance};
}

}  // namespace limber::tracking
