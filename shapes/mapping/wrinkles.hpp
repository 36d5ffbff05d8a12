#pragma once

#include <vector>

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber::shapes {

/// Fine detail on a coarse cloth, from examples (Zurdo, Brito and Otaduy 2013). Around each coarse vertex it
/// blends the examples whose strain and bending there are most like the present ones.
class Wrinkles {
 public:
  static constexpr std::size_t most_examples = 200;
  static constexpr Eigen::Index most_coarse_vertices = 2000;

  /// The same poses of both meshes. The first pair ties them together, and is best flat. Throws InputError
  /// unless they are such.
  Wrinkles(const std::vector<Mesh>& coarse, const std::vector<Mesh>& fine);

  /// Throws InputError unless `coarse` has the triangles of the examples.
  [[nodiscard]] Mesh on(const Mesh& coarse) const;

 private:
  /// Around one coarse vertex.
  struct Neighbourhood {
    std::vector<int> rows;  ///< Of the features.
    double squared_width = 0;
    Eigen::MatrixXd inverse_kernel;
  };

  /// The strain of each edge, and then its angle.
  [[nodiscard]] Eigen::VectorXd features_of(const Points& coarse) const;
  [[nodiscard]] Eigen::VectorXd likeness(const Neighbourhood& near, const Eigen::VectorXd& features) const;

  Mesh rest_;
  Mesh fine_;
  std::vector<Edge> edges_;
  std::vector<MeshPoint> places_;  ///< Of the fine vertices on the coarse mesh.
  std::vector<Points> details_;    ///< In the frames of the coarse triangles.
  Eigen::MatrixXd features_;       ///< A column for each example,
  Eigen::VectorXd scales_;         ///< whose rows are times these.
  std::vector<Neighbourhood> neighbourhoods_;
};

}  // namespace limber::shapes
