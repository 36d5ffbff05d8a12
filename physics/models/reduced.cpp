#include <Eigen/Geometry>
#include <random>

#include "core/numbers.hpp"
#include "physics/energies/modes.hpp"
#include "physics/models/builders.hpp"
#include "physics/solvers/newton_system.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics::builders {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Points resistance(const Springs& springs, const Points& nodes, const Points& move) {
  Linearisation pulls(nodes.cols());
  springs.linearise(nodes + move, pulls);
  pulls.set_scale(-1);
  springs.linearise(nodes, pulls);
  return pulls.gradient();
}

/// The masses, but far more where the body is pinned. A frame that turned against a clamp would ask for
/// shapes that the modes cannot make, and lock them.
VectorXd frame_weights(const ModelSpec& spec, const Body& body) {
  const VectorXd holds = resistance(spec.fixings, spec.rest.vertices,
                                    Points::Constant(3, body.node_count(), spec.discretisation.spacing_m))
                             .colwise()
                             .norm();
  return body.mass_kg + 1e5 * body.mass_kg.sum() / (holds.sum() + 1e-300) * holds;
}

VectorXd for_each_axis(const VectorXd& of_nodes) {
  return of_nodes.transpose().replicate<3, 1>().reshaped();
}

/// The small vibrations of a body about its rest shape. Displacements are columns, as in Modes.
class Vibrations {
 public:
  Vibrations(const ModelSpec& spec, const Body& body)
      : rest_(spec.rest.vertices),
        frame_(rest_, frame_weights(spec, body)),
        masses_(for_each_axis(body.mass_kg)),
        weights_(for_each_axis(frame_.weights())),
        rigid_(frame_.rigid_motions(frame_.pose_of(rest_))),
        hooke_(spec.weighted_simplices(), Law::linear,
               {spec.material.stiffness, spec.material.poisson_ratio}),
        system_(body.node_count(), body.couplings) {
    // A little of the mass makes the stiffness of a free body invertible, and changes no mode.
    const double shift = 1e-4 * spec.material.stiffness / spec.material.density / square(size_m());
    hooke_.linearise(rest_, system_);
    spec.fixings.linearise(rest_, system_);
    spec.grips.linearise(rest_, system_);
    for (int node = 0; node < body.node_count(); ++node) {
      system_.add_block(node, node, shift * body.mass_kg[node] * Eigen::Matrix3d::Identity());
    }
    static_cast<void>(system_.factorise());
    rigid_ = orthonormal(rigid_, weights_);
  }

  [[nodiscard]] double size_m() const { return shapes::diagonal_of(rest_); }

  /// The `count` lowest modes of the body as it is held, by subspace iteration.
  [[nodiscard]] MatrixXd lowest(int count) const {
    std::mt19937 random(1);
    MatrixXd modes = MatrixXd::NullaryExpr(masses_.size(), count + 10,
                                           [&] { return static_cast<double>(random() % 1001) - 500; });
    for (int round = 0; round < 10; ++round) {
      modes = orthonormal(response_to(masses_.asDiagonal() * modes), masses_);
    }
    const MatrixXd weighted = masses_.asDiagonal() * modes;
    const shapes::Spectrum compliances = shapes::spectrum_of(weighted.transpose() * response_to(weighted));
    return (modes * compliances.vectors)
        .rowwise()
        .reverse()
        .leftCols(std::min<Eigen::Index>(count, modes.cols()));
  }

  /// How the body follows its grippers when they move apart or turn (Craig and Bampton 1968). Fields of up to
  /// the second degree stand for all their moves.
  [[nodiscard]] MatrixXd following(const Springs& grips) const {
    const Eigen::Matrix4Xd places =
        ((rest_.colwise() - Eigen::Vector3d(rest_.rowwise().mean())) / size_m()).colwise().homogeneous();
    MatrixXd forces(masses_.size(), 30);
    for (int i = 0, next = 0; i < 4; ++i) {
      for (int j = 0; j < 3 * (i + 1); ++j) {
        const Points field = Eigen::Vector3d::Unit(j % 3) * places.row(i).cwiseProduct(places.row(j / 3));
        forces.col(next++) = resistance(grips, rest_, field).reshaped();
      }
    }
    return response_to(orthonormal(forces / (forces.norm() + 1e-300), VectorXd::Ones(forces.rows()), 1e-12));
  }

  /// The second-order displacement that goes with each pair of `modes` (Barbič and James 2005).
  [[nodiscard]] MatrixXd derivatives(const MatrixXd& modes, const Energy& nonlinear) const {
    MatrixXd forces(modes.rows(), modes.cols() * (modes.cols() + 1) / 2);
    for (int i = 0, next = 0; i < modes.cols(); ++i) {
      for (int j = 0; j <= i; ++j) {
        const VectorXd both =
            0.01 * size_m() * (modes.col(i) + modes.col(j)) / modes.col(i).cwiseAbs().maxCoeff();
        const VectorXd even = gradient_of(nonlinear, both) + gradient_of(nonlinear, -both);
        forces.col(next++) = even - weights_.asDiagonal() * (rigid_ * (rigid_.transpose() * even));
      }
    }
    return response_to(forces);
  }

  /// The same span, less the rigid motions, as modes that do not act on each other.
  [[nodiscard]] std::pair<std::shared_ptr<const Modes>, VectorXd> decoupled(MatrixXd span) const {
    span *= (weights_.transpose() * span.cwiseAbs2()).cwiseSqrt().cwiseInverse().asDiagonal();
    for (int pass = 0; pass < 2; ++pass) {
      span = orthonormal(span - rigid_ * (rigid_.transpose() * weights_.asDiagonal() * span), weights_, 1e-8);
    }
    MatrixXd forces(span.rows(), span.cols());
    for (int mode = 0; mode < span.cols(); ++mode) {
      forces.col(mode) = gradient_of(hooke_, span.col(mode));
    }
    const shapes::Spectrum stiffnesses = shapes::spectrum_of(span.transpose() * forces);
    return {std::make_shared<Modes>(frame_, span * stiffnesses.vectors), stiffnesses.values};
  }

 private:
  [[nodiscard]] VectorXd gradient_of(const Energy& energy, const VectorXd& displacement) const {
    Linearisation terms(rest_.cols());
    energy.linearise(rest_ + displacement.reshaped(3, rest_.cols()), terms);
    return terms.gradient().reshaped();
  }

  [[nodiscard]] MatrixXd response_to(MatrixXd forces) const {
    for (auto force : forces.colwise()) {
      force = system_.response_to(force.reshaped(3, rest_.cols())).reshaped();
    }
    return forces;
  }

  /// By Gram and Schmidt. A column is dropped if its weighted square falls below `least`.
  [[nodiscard]] static MatrixXd orthonormal(MatrixXd span, const VectorXd& weights, double least = 0) {
    Eigen::Index kept = 0;
    for (Eigen::Index next = 0; next < span.cols() && kept < span.rows(); ++next) {
      VectorXd column = span.col(next);
      for (int pass = 0; pass < 2; ++pass) {
        column -= span.leftCols(kept) * (span.leftCols(kept).transpose() * weights.cwiseProduct(column));
      }
      if (const double mass = weights.dot(column.cwiseAbs2()); mass > least) {
        span.col(kept++) = column / std::sqrt(mass);
      }
    }
    return span.leftCols(kept);
  }

  Points rest_;
  FloatingFrame frame_;
  VectorXd masses_;
  VectorXd weights_;
  MatrixXd rigid_;
  Continuum hooke_;
  NewtonSystem system_;
};

MatrixXd side_by_side(const MatrixXd& left, const MatrixXd& right) {
  MatrixXd both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

/// Few columns, with positive weights, that add up to nearly what all do (An, Kim and James 2008).
std::pair<std::vector<int>, VectorXd> cubature(const MatrixXd& columns) {
  constexpr double tolerance = 0.005;
  constexpr int at_once = 12;
  const VectorXd target = columns.rowwise().sum();
  const Eigen::ArrayXd lengths = columns.colwise().norm().array() + 1e-300;
  std::vector<int> chosen;
  VectorXd weights;
  VectorXd missing = target;
  for (int round = 0; round < 60 && missing.norm() > tolerance * target.norm(); ++round) {
    Eigen::ArrayXd promise = (columns.transpose() * missing).array() / lengths;
    promise(chosen) = 0;
    for (int k = 0, best = 0; k < at_once && promise.maxCoeff(&best) > 0; ++k) {
      chosen.push_back(best);
      promise[best] = 0;
    }
    MatrixXd products =
        columns(Eigen::indexing::all, chosen).transpose() * columns(Eigen::indexing::all, chosen);
    products.diagonal() *= 1 + 1e-8;
    for (bool is_positive = false; !is_positive;) {
      weights = shapes::solve_general(products, columns(Eigen::indexing::all, chosen).transpose() * target);
      std::vector<int> kept;
      for (int k = 0; k < weights.size(); ++k) {
        if (weights[k] > 0) {
          chosen[kept.size()] = chosen[k];
          kept.push_back(k);
        }
      }
      is_positive = kept.size() == chosen.size();
      chosen.resize(kept.size());
      products = products(kept, kept).eval();
    }
    missing = target - columns(Eigen::indexing::all, chosen) * weights;
  }
  return {chosen, weights};
}

/// A column for each element: its forces on the modes in random poses, with each mode as likely to matter.
MatrixXd training_forces(const ModelSpec& spec, const Modes& modes, const VectorXd& stiffnesses) {
  constexpr int poses = 24;
  constexpr double strain = 0.02;
  const std::vector<Simplex> simplices = spec.weighted_simplices();
  const Eigen::Index count = stiffnesses.size();
  const MatrixXd even = modes.shapes() * stiffnesses.cwiseSqrt().cwiseInverse().asDiagonal();
  const double amplitude = strain * std::sqrt(spec.material.stiffness * spec.discretisation.measures.sum() /
                                              static_cast<double>(count));
  std::mt19937 random(1);
  std::vector<Points> shapes(poses);
  for (int pose = 0; pose < poses; ++pose) {
    const VectorXd mix =
        VectorXd::NullaryExpr(count, [&] { return random() % 2 == 0 ? amplitude : -amplitude; });
    // Every other one is so small that Hooke's law holds, since large turns would drown the soft modes.
    shapes[pose] = spec.rest.vertices +
                   VectorXd((pose % 2 == 0 ? 1 : 1e-4) * even * mix).reshaped(3, spec.rest.vertices.cols());
  }
  MatrixXd forces = MatrixXd::Zero(poses * count, std::ssize(simplices));
  for (int element = 0; element < forces.cols(); ++element) {
    Simplex alone = simplices[element];
    const std::array<int, 4> corners = std::exchange(alone.nodes, {0, 1, 2, 3});
    const Continuum energy({alone}, Law::neo_hookean, spec.elasticity);
    for (int pose = 0; pose < poses; ++pose) {
      Linearisation terms(4);
      energy.linearise(shapes[pose](Eigen::indexing::all, corners), terms);
      for (int a = 0; a < 4; ++a) {
        forces.col(element).segment(pose * count, count) +=
            even.middleRows<3>(3 * corners[a]).transpose().lazyProduct(terms.gradient().col(a));
      }
    }
  }
  for (int pose = 0; pose < poses; ++pose) {
    forces.middleRows(pose * count, count) /= forces.middleRows(pose * count, count).rowwise().sum().norm();
  }
  return forces;
}

}  // namespace

void modal(const ModelSpec& spec, Body& body) {
  constexpr int mode_count = 26;  // Six of a free body's are rigid.
  const Vibrations vibrations(spec, body);
  auto [modes, stiffnesses] =
      vibrations.decoupled(side_by_side(vibrations.lowest(mode_count), vibrations.following(spec.grips)));
  body.modes = modes;
  body.viscoelasticity.add(ModalElasticity(modes, std::move(stiffnesses)));
}

void reduced(const ModelSpec& spec, Body& body) {
  constexpr int mode_count = 20;
  constexpr int with_derivatives = 4;
  const Vibrations vibrations(spec, body);
  const std::vector<Simplex> all = spec.weighted_simplices();
  const MatrixXd lowest = side_by_side(vibrations.lowest(mode_count), vibrations.following(spec.grips));
  const MatrixXd softest = vibrations.decoupled(lowest).first->shapes().leftCols(with_derivatives);
  const MatrixXd derivatives =
      vibrations.derivatives(softest, Continuum(all, Law::neo_hookean, spec.elasticity));

  const auto [modes, stiffnesses] = vibrations.decoupled(side_by_side(lowest, derivatives));
  body.modes = modes;

  const auto [elements, weights] = cubature(training_forces(spec, *modes, stiffnesses));
  std::vector<Simplex> sample;
  for (int k = 0; k < weights.size(); ++k) {
    sample.emplace_back(all[elements[k]]).measure *= weights[k];
  }
  body.viscoelasticity.add(Continuum(std::move(sample), Law::neo_hookean, spec.elasticity));
}

}  // namespace limber::physics::builders
