#include "shapes/mapping/spline.hpp"

#include <numeric>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"

namespace limber::shapes {
namespace {

constexpr int fewest_spans = 5;  // With fewer, the pieces of a closed spline would share all their nodes.

Points walk_of(const Points& polyline, bool closed) {
  Points walk(3, polyline.cols() + 1);
  walk << polyline, polyline.col(closed ? 0 : polyline.cols() - 1);
  return walk.leftCols(polyline.cols() + (closed ? 1 : 0));
}

Points spread_along(const Points& polyline, bool closed, int count) {
  return closed ? even_loop(polyline, count) : resample(polyline, count);
}

/// How many nodes each segment between evenly spaced `points` deserves.
std::vector<double> nodes_wanted(const Points& points, bool closed, double step,
                                 const SplineSpacing& spacing) {
  constexpr double turn_per_span_rad = 0.5;
  const auto count = static_cast<int>(points.cols());
  // Chords this long see the bends that nodes can follow, and not the steps between pixels.
  const int reach = std::clamp(nearest_int(1.5 * spacing.closest_nodes / step), 1, count / 4);
  const auto point = [&](int i) {
    return points.col(closed ? (i + count) % count : std::clamp(i, 0, count - 1));
  };
  std::vector<double> wanted(closed ? count : count - 1);
  for (int i = 0; i < static_cast<int>(wanted.size()); ++i) {
    const int centre = closed ? i : std::clamp(i, reach, count - 1 - reach);
    const Eigen::Vector3d before = (point(centre) - point(centre - reach)).normalized();
    const Eigen::Vector3d after = (point(centre + reach) - point(centre)).normalized();
    const double turn_rad = std::acos(std::clamp(before.dot(after), -1.0, 1.0)) / reach;
    wanted[i] = std::min(std::max(turn_rad / turn_per_span_rad, step / spacing.widest_nodes),
                         std::min(step / spacing.closest_nodes, 0.5));
  }
  return wanted;
}

}  // namespace

Spline::Spline(const Points& polyline, bool closed, const SplineSpacing& spacing) : closed_(closed) {
  const Points walk = walk_of(polyline, closed);
  const double total =
      (walk.rightCols(walk.cols() - 1) - walk.leftCols(walk.cols() - 1)).colwise().norm().sum();
  const int steps = std::max(nearest_int(total / spacing.vertices), 4 * fewest_spans);
  const double step = total / steps;
  vertex_count_ = steps + (closed ? 0 : 1);

  std::vector<double> wanted =
      nodes_wanted(spread_along(polyline, closed, vertex_count_), closed, step, spacing);
  const double sum = std::accumulate(wanted.begin(), wanted.end(), 0.0);
  const int spans = std::max(nearest_int(sum), fewest_spans);
  breaks_ = {0};
  double reached = 0;
  for (int i = 0; i < steps; ++i) {
    const double share = wanted[i] + (spans - sum) / steps;
    if (span_count() + 1 < spans && reached + share >= span_count() + 1) {
      breaks_.push_back(step * (i + (span_count() + 1 - reached) / share));
    }
    reached += share;
  }
  breaks_.push_back(total);

  std::vector<Stencil> embedding(vertex_count_);
  for (int vertex = 0; vertex < vertex_count_; ++vertex) {
    embedding[vertex] = at(vertex * step);
  }
  sampling_ = BarycentricMapping(std::move(embedding));
}

std::vector<Segment> Spline::segments() const {
  std::vector<Segment> result = chain(vertex_count_);
  if (closed_) {
    result.push_back({vertex_count_ - 1, 0});
  }
  return result;
}

std::vector<Segment> Spline::couplings() const {
  std::vector<Segment> result;
  for (int node = 0; node < node_count(); ++node) {
    for (int other = node + 1; other <= node + 4 && (closed_ || other < node_count()); ++other) {
      result.push_back({node, other % node_count()});
    }
  }
  return result;
}

/// Knots repeat with the period of a closed spline, and pile up at the ends of an open one.
double Spline::knot(int index) const {
  const int spans = span_count();
  if (!closed_) {
    return breaks_[std::clamp(index, 0, spans)];
  }
  const int laps = (index + spans) / spans - 1;
  return breaks_[index - laps * spans] + laps * length();
}

Stencil Spline::at(double parameter, int derivative) const {
  const auto span = static_cast<int>(std::upper_bound(breaks_.begin() + 1, breaks_.end() - 1, parameter) -
                                     breaks_.begin() - 1);
  // The recurrence of Cox and de Boor, whose last steps differentiate instead.
  std::array<double, 4> weights{1, 0, 0, 0};
  for (int degree = 1; degree <= 3; ++degree) {
    const bool differentiates = degree > 3 - derivative;
    for (int i = degree - 1; i >= 0; --i) {
      const double low = knot(span + i + 1 - degree);
      const double high = knot(span + i + 1);
      const double share = weights[i] / (high - low);
      weights[i + 1] += share * (differentiates ? degree : parameter - low);
      weights[i] = share * (differentiates ? -degree : high - parameter);
    }
  }
  Stencil result;
  for (int i = 0; i < 4; ++i) {
    result.add((span + i) % node_count(), weights[i]);
  }
  return result;
}

Points Spline::fit(const Points& polyline) const {
  return fit_vertices(spread_along(polyline, closed_, vertex_count_));
}

/// Conjugate gradients on the normal equations. Scaled by the share of the curve that each node carries,
/// those are well conditioned however many nodes there are.
Points Spline::fit_vertices(const Points& targets) const {
  const int count = node_count();
  Eigen::Matrix4Xd overlaps =
      Eigen::Matrix4Xd::Zero(4, count);  // Of each node with itself and the next three.
  Points pulls = Points::Zero(3, count);
  Points carried = pulls;
  for (int vertex = 0; vertex < vertex_count_; ++vertex) {
    const Stencil shares = on_nodes({{vertex, 1}});
    for (const Stencil::Term* term = shares.begin(); term < shares.end(); ++term) {
      pulls.col(term->index) += term->weight * targets.col(vertex);
      carried.col(term->index).array() += term->weight;
      for (const Stencil::Term* later = term; later < shares.end(); ++later) {
        overlaps(later - term, term->index) += term->weight * later->weight;
      }
    }
  }
  const auto response_to = [&](const Points& moves) {
    Points response = moves * overlaps.row(0).asDiagonal();
    for (int node = 0; node < count; ++node) {
      for (int gap = 1; gap < 4; ++gap) {
        const int other = node + gap < count ? node + gap : node + gap - count;
        response.col(node) += overlaps(gap, node) * moves.col(other);
        response.col(other) += overlaps(gap, node) * moves.col(node);
      }
    }
    return response;
  };
  Points nodes = pulls.cwiseQuotient(carried);
  Points residual = pulls - response_to(nodes);
  Points direction = residual.cwiseQuotient(carried);
  double error = residual.cwiseProduct(direction).sum();
  const double small_enough = 1e-12 * error;
  for (int iteration = 0; iteration < 100 && error > small_enough; ++iteration) {
    const Points response = response_to(direction);
    const double step = error / direction.cwiseProduct(response).sum();
    nodes += step * direction;
    residual -= step * response;
    const Points descent = residual.cwiseQuotient(carried);
    const double previous = std::exchange(error, residual.cwiseProduct(descent).sum());
    direction = descent + error / previous * direction;
  }
  return nodes;
}

}  // namespace limber::shapes
