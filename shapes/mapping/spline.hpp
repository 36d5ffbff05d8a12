#pragma once

#include <vector>

#include "shapes/mapping/mapping.hpp"

namespace limber::shapes {

/// Distances along a curve, in its own units.
struct SplineSpacing {
  double vertices;
  double closest_nodes;  ///< In the sharpest bends. At least twice that of the vertices.
  double widest_nodes;   ///< Where it is straight.
};

/// A cubic B-spline: its nodes are the control points, and its vertices lie evenly along it. The parameter is
/// the arc length of the polyline that it was made for. An open one ends at its first and last node.
class Spline final : public Mapping {
 public:
  /// Places nodes closer where `polyline` bends. It must have some length. If it is `closed`, its last point
  /// joins its first.
  Spline(const Points& polyline, bool closed, const SplineSpacing& spacing);

  [[nodiscard]] Points vertices(const Points& nodes) const override { return sampling_.vertices(nodes); }
  [[nodiscard]] Stencil on_nodes(const Stencil& on_vertices) const override {
    return sampling_.on_nodes(on_vertices);
  }

  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] double length() const { return breaks_.back(); }
  [[nodiscard]] int node_count() const { return span_count() + (closed_ ? 0 : 3); }
  [[nodiscard]] int vertex_count() const { return vertex_count_; }

  /// The segments between the vertices.
  [[nodiscard]] std::vector<Segment> segments() const;

  /// The pairs of nodes that share a segment.
  [[nodiscard]] std::vector<Segment> couplings() const;

  /// Where the cubic pieces meet, from 0 to `length()`.
  [[nodiscard]] const std::vector<double>& breaks() const { return breaks_; }

  /// The point at `parameter`, or its first or second derivative, as a sum of nodes.
  [[nodiscard]] Stencil at(double parameter, int derivative = 0) const;

  /// The nodes that bring the vertices closest to as many points spread evenly along `polyline`.
  [[nodiscard]] Points fit(const Points& polyline) const;

  /// The nodes that bring each vertex closest to its own target, by least squares.
  [[nodiscard]] Points fit_vertices(const Points& targets) const;

 private:
  [[nodiscard]] int span_count() const { return static_cast<int>(breaks_.size()) - 1; }
  [[nodiscard]] double knot(int index) const;

  bool closed_;
  int vertex_count_ = 0;
  std::vector<double> breaks_;
  BarycentricMapping sampling_{{}};
};

}  // namespace limber::shapes
