#include "trackers/initialisation/draping.hpp"

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/sheet.hpp"
#include "trackers/cues/depth.hpp"
#include "trackers/cues/free_space.hpp"
#include "trackers/cues/silhouette.hpp"
#include "trackers/initialisation/cloth_growth.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

using Line = Eigen::Hyperplane<double, 2>;

class Draping {
 public:
  /// Vertices, and how far each lies from the piece that shows, along the cloth.
  struct Candidate {
    Points vertices;
    Eigen::VectorXd unseen_m;
    Eigen::Isometry2d placement;
    double misfit = 0;
    double left = 0;  ///< The share of the pixels that disagree with it once it has relaxed.
  };

  Draping(const Pattern& pattern, const Model& model, const Start& start)
      : pattern_(&pattern),
        model_(&model),
        table_(start.environment.table),
        piece_(start.observation_model, start.frame, largest_piece_in(start)),
        whole_(start.observation_model, start.frame, pattern.mesh()),
        box_(cv::boundingRect(start.frame.object)),
        is_level_(lies_level(piece_.mesh(), start)),
        flat_(shapes::flattened(piece_.mesh())) {
    flat_.vertices.colwise() -= Vector3d(flat_.vertices.rowwise().mean());
    folds_ = straight_sides_of(flat_, pattern.spacing_m());
    const auto neighbours = shapes::neighbours_of(flat_.vertices.cols(), shapes::links_of(flat_));
    for (int vertex = 0; vertex < flat_.vertices.cols(); ++vertex) {
      Tangents sums = Tangents::Zero();
      Eigen::Matrix2d moments = Eigen::Matrix2d::Zero();
      for (const int other : neighbours[vertex]) {
        const Vector2d span = shapes::span_of({vertex, other}, flat_.vertices).head<2>();
        sums += shapes::span_of({vertex, other}, piece_.mesh().vertices) * span.transpose();
        moments += span * span.transpose();
      }
      tangents_.emplace_back(sums * moments.inverse());
    }
  }

  /// A border that lies flat on the table is the cloth's own. One above it may be a fold, and one that slopes
  /// down to it probably is.
  [[nodiscard]] std::vector<BorderPoint> border() const {
    constexpr double telling_slope = 0.25;
    constexpr double may_be_fold = 0.3;
    const Points& points = piece_.mesh().vertices;
    std::vector<BorderPoint> border;
    for (const shapes::Edge& edge : shapes::edges_of(flat_.triangles)) {
      if (edge.on_border()) {
        const shapes::Stencil middle = shapes::point_on(edge.ends, 0.5);
        const Vector3d point = middle.of(points);
        const Vector3d along = shapes::span_of(edge.ends, points).normalized();
        const Vector3d from_wing = point - points.col(edge.wings[0]);
        const Vector3d outwards = (from_wing - from_wing.dot(along) * along).normalized();
        const bool is_flush = table_ && table_->height_of(point) < piece_.depth_margin_m(point.z());
        const double descent =
            table_ ? std::clamp(-table_->normal.dot(outwards) / telling_slope, 0.0, 2.0) : 0;
        border.push_back({middle.of(flat_.vertices).head<2>(), !ends_at(point, outwards) ? 0
                                                               : is_flush                ? 1
                                                                          : may_be_fold * (1 - descent)});
      }
    }
    return border;
  }

  [[nodiscard]] Candidate folded(const Eigen::Isometry2d& placement) {
    const Points& pattern = pattern_->mesh().vertices;
    Candidate candidate{pattern, Eigen::VectorXd(pattern.cols()), placement};
    // A hem that is folded under would make any pattern fit, and so would an upper layer that goes on where
    // no depth shows.
    constexpr double hem_cost = 0.5;
    constexpr double hem_spacings = 1.5;
    constexpr double unseen_cost = 5;
    Mean cost;
    for (int vertex = 0; vertex < pattern.cols(); ++vertex) {
      const Vector2d place = placement.inverse() * Vector2d(pattern.col(vertex).head<2>());
      candidate.vertices.col(vertex) = tucked(place);
      const auto [nearest, way] = nearest_to(place);
      candidate.unseen_m[vertex] = way.norm();
      cost.add(is_seen(way.norm())                                 ? 0
               : !is_folded(nearest, way)                          ? (is_level_ ? unseen_cost : 0)
               : way.norm() < hem_spacings * pattern_->spacing_m() ? hem_cost
                                                                   : 0);
    }
    whole_.move_to(candidate.vertices);
    candidate.misfit = misfit() + cost.value();
    return candidate;
  }

  /// Slides and turns the piece in the pattern, for as long as that lowers the misfit.
  void adjust(Candidate& candidate) {
    constexpr int most_rounds = 12;
    const double radius_m = shapes::diagonal_of(flat_.vertices) / 2;
    double step_m = pattern_->spacing_m() / 2;
    for (int round = 0; round < most_rounds && step_m > pattern_->spacing_m() / 10; ++round) {
      const double before = candidate.misfit;
      for (int way = 0; way < 6; ++way) {
        const Vector3d move = (way < 3 ? step_m : -step_m) * Vector3d::Unit(way % 3);
        const Candidate moved = folded(Eigen::Translation2d(move.head<2>()) * candidate.placement *
                                       Eigen::Rotation2Dd(move.z() / radius_m));
        candidate = moved.misfit < candidate.misfit ? moved : candidate;
      }
      step_m /= candidate.misfit < before ? 1 : 2;
    }
  }

  /// Adds to its misfit the one that is left, so that a guess which needs little change counts for more.
  void relax(Candidate& candidate) {
    constexpr int rounds = 24;
    constexpr double first_softness = 0.1;  // The first guess is far from isometric.
    const physics::Body& body = model_->body;
    const Points first = candidate.vertices;
    View& view = whole_;
    view.move_to(first);
    Cues cues;
    cues.push_back(std::make_unique<DepthCue>(true));
    cues.push_back(std::make_unique<SilhouetteCue>(view.mesh()));
    cues.push_back(std::make_unique<FreeSpaceCue>());
    physics::NewtonSystem system(body.node_count(), body.couplings);
    for (int round = 0; round < rounds; ++round) {
      const double progress = round / (rounds - 1.0);
      std::vector<Match> matches;
      match_in_view(cues, view, {progress, std::pow(0.25, progress) * pattern_->spacing_m()}, matches);
      add_layering(candidate, first, matches);
      system.clear();
      physics::Springs(std::move(matches)).linearise(candidate.vertices, system);
      system.set_scale(std::pow(first_softness, 1 - progress));
      body.elasticity.linearise(candidate.vertices, system);
      system.set_scale(1);
      candidate.vertices += system.solve();
      view.move_to(candidate.vertices);
    }
    Mean strain;
    for (const Segment& link : shapes::links_of(body.rest)) {
      strain.add(std::abs(shapes::span_of(link, candidate.vertices).norm() /
                              shapes::span_of(link, body.rest.vertices).norm() -
                          1));
    }
    candidate.left = misfit();
    candidate.misfit += candidate.left + 2 * strain.value();
  }

 private:
  using Tangents = Eigen::Matrix<double, 3, 2>;

  /// A direction at a point, turned into the plane of the table, or else of the image.
  [[nodiscard]] Vector3d levelled(const Vector3d& way, const Vector3d& point) const {
    const Vector3d up = table_ ? table_->normal : point.normalized();
    return (way - way.dot(up) * up).normalized();
  }

  /// Whether the camera sees past where the cloth would be if it went on.
  [[nodiscard]] bool ends_at(const Vector3d& point, const Vector3d& outwards) const {
    return std::ranges::any_of(std::array{0.4, 0.6, 0.8, 1.0}, [&](double spacings) {
      const Vector3d beyond = point + spacings * pattern_->spacing_m() * levelled(outwards, point);
      const cv::Point pixel = vision::nearest_pixel(piece_.frame().camera.project(beyond));
      return piece_.visibility_at(pixel, beyond.z()) == Visibility::contradicted ||
             (piece_.frame().is_object(pixel) &&
              piece_.frame().depth(pixel) > beyond.z() + piece_.depth_margin_m(beyond.z()));
    });
  }

  /// The piece's vertex that is nearest to a place in its plane, and the way from it to there.
  [[nodiscard]] std::pair<int, Vector2d> nearest_to(const Vector2d& place) const {
    const int vertex = shapes::nearest_column(flat_.vertices.topRows<2>(), place);
    return {vertex, place - flat_.vertices.col(vertex).head<2>()};
  }

  /// Where that place would be if the piece went on straight.
  [[nodiscard]] Vector3d continued(const Vector2d& place) const {
    const auto [vertex, way] = nearest_to(place);
    const Vector3d onwards = tangents_[vertex] * way;
    const Vector3d border = piece_.mesh().vertices.col(vertex);
    return border +
           way.norm() * (table_ && !is_seen(way.norm()) ? levelled(onwards, border) : onwards.normalized());
  }

  [[nodiscard]] bool is_folded(int vertex, const Vector2d& way) const {
    return !is_seen(way.norm()) && ends_at(piece_.mesh().vertices.col(vertex), tangents_[vertex] * way);
  }

  /// Where the piece ends in the open, the cloth goes back under it, and down to the table.
  [[nodiscard]] Vector3d tucked(const Vector2d& place) const {
    const auto [vertex, way] = nearest_to(place);
    if (!is_folded(vertex, way)) {
      return continued(place);
    }
    const auto [from, to] = std::ranges::min(folds_, {}, [&](const Side& side) {
      const double along = shapes::closest_on_segment(place, side[0], side[1]);
      // Of two sides that are nearest at their common corner, the one that faces the place.
      return (side[0] + along * (side[1] - side[0]) - place).norm() -
             0.3 * Line::Through(side[0], side[1]).absDistance(place);
    });
    const Line fold = Line::Through(from, to);
    const Vector3d above = continued(2 * fold.projection(place) - place);
    return table_ ? Vector3d(above - std::min(table_->height_of(above), way.norm()) * table_->normal)
                  : Vector3d(above + gap_m() * above.normalized());
  }

  /// The share of the pixels at which the whole and the frame disagree, finely enough to tell layers apart.
  [[nodiscard]] double misfit() const {
    constexpr int stride_px = 2;
    const vision::Observation& frame = whole_.frame();
    const Rendering& drawn = whole_.rendering();
    const cv::Rect box = (drawn.box | box_) & frame.bounds();
    Mean wrong;
    for (int v = box.y; v < box.br().y; v += stride_px) {
      for (int u = box.x; u < box.br().x; u += stride_px) {
        const double depth_m = frame.depth(v, u);
        if (!frame.is_object({u, v})) {
          if (drawn.covers({u, v}) &&
              whole_.visibility_at({u, v}, drawn.depth(v, u)) == Visibility::contradicted) {
            wrong.add(1);
          }
        } else if (!drawn.covers({u, v})) {
          wrong.add(1);
        } else {
          wrong.add(depth_m == 0
                        ? 0
                        : 1 - robust_weight(
                                  square((drawn.depth(v, u) - depth_m) / whole_.depth_margin_m(depth_m)), 1));
        }
      }
    }
    return wrong.value();
  }

  [[nodiscard]] bool is_seen(double unseen_m) const { return unseen_m < pattern_->spacing_m() / 2; }
  [[nodiscard]] double gap_m() const { return 2 * model_->body.thickness_m; }

  /// What the piece shows stays on it. The rest lies behind it, and sinks to the table.
  void add_layering(const Candidate& candidate, const Points& first, std::vector<Match>& matches) const {
    const double firm = 1 / square(model_->body.thickness_m);
    const double loose = 1 / square(pattern_->spacing_m());
    for (int vertex = 0; vertex < first.cols(); ++vertex) {
      const Vector3d point = candidate.vertices.col(vertex);
      const cv::Point pixel = vision::nearest_pixel(piece_.frame().camera.project(point));
      const double front_m = piece_.rendering().covers(pixel) ? piece_.rendering().depth(pixel) : 0;
      const shapes::Stencil at{{vertex, 1}};
      matches.push_back({at, point, physics::in_all_directions(4 * loose)});
      if (is_seen(candidate.unseen_m[vertex])) {
        matches.push_back({at, first.col(vertex), physics::in_all_directions(10 * loose)});
      }
      const double behind_m = is_seen(candidate.unseen_m[vertex]) ? 0 : gap_m();
      if (front_m > 0 && (behind_m == 0 ? std::abs(point.z() - front_m) < pattern_->spacing_m()
                                        : point.z() < front_m + behind_m)) {
        matches.push_back(
            {at, point * (front_m + behind_m) / point.z(), physics::only_along(point.normalized(), firm)});
      }
      if (const double height_m = table_ ? table_->height_of(point) - model_->body.thickness_m / 2 : 0;
          table_ && (height_m < 0 || behind_m > 0)) {
        matches.push_back(
            {at, point - height_m * table_->normal,
             physics::only_along(
                 table_->normal,
                 height_m < 0 ? 10 * firm : 10 * loose * robust_weight(height_m, pattern_->spacing_m()))});
      }
    }
  }

  const Pattern* pattern_;
  const Model* model_;
  std::optional<Plane> table_;
  View piece_;
  View whole_;
  cv::Rect box_;  ///< Of the mask.
  bool is_level_;
  Mesh flat_;                       ///< The piece, about its centre.
  std::vector<Side> folds_;         ///< Where it may be folded under.
  std::vector<Tangents> tangents_;  ///< From there into space, at each vertex.
};

}  // namespace

std::optional<Drape> drape_of(const Pattern& pattern, const Model& model, const Start& start) {
  constexpr std::size_t most_placements = 40;
  constexpr std::size_t most_relaxed = 5;
  constexpr double most_misfit = 0.4;
  constexpr double error_per_unseen = 0.2;  // Radians, by which a layer that has never shown may be turned.
  Draping draping(pattern, model, start);
  std::vector<Draping::Candidate> candidates;
  for (const Eigen::Isometry2d& placement : pattern.placements_of(draping.border(), most_placements)) {
    candidates.push_back(draping.folded(placement));
  }
  std::ranges::stable_sort(candidates, {}, &Draping::Candidate::misfit);
  candidates.resize(std::min(candidates.size(), most_relaxed));
  for (Draping::Candidate& candidate : candidates) {
    draping.adjust(candidate);
    draping.relax(candidate);
  }
  const Draping::Candidate& best = *std::ranges::min_element(candidates, {}, &Draping::Candidate::misfit);
  return best.left < most_misfit ? std::optional(Drape{best.vertices, error_per_unseen * best.unseen_m})
                                 : std::nullopt;
}

}  // namespace limber::tracking
