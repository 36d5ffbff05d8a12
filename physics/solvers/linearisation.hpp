#pragma once

#include <span>

#include "shapes/mapping/stencil.hpp"

namespace limber::physics {

/// How a number, such as an area, changes as one node moves.
struct Slope {
  int node = 0;
  Eigen::Vector3d direction = Eigen::Vector3d::Zero();
};

/// A contact where it is linearised.
struct LinearContact {
  Eigen::Vector3d normal;
  double overlap_m = 0;
  double stiffness = 0;
  Eigen::Vector3d slip;  ///< Across the normal.
  double grip_n = 0;     ///< The most that friction can bear,
  double creep_m = 0;    ///< and the slip under which it bears in proportion.
};

/// Takes the terms of energies. This one sums their gradients. What else becomes of them is for a subclass to
/// say, which is how one energy serves Newton's method, a reduced model and position-based dynamics alike.
class Linearisation {
 public:
  explicit Linearisation(Eigen::Index node_count) : gradient_(Points::Zero(3, node_count)) {}
  Linearisation(const Linearisation&) = default;
  Linearisation(Linearisation&&) = default;
  Linearisation& operator=(const Linearisation&) = default;
  Linearisation& operator=(Linearisation&&) = default;
  virtual ~Linearisation() = default;

  /// A function of the single vector `at.of(nodes)`, given its gradient and Hessian in that vector.
  virtual void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
                   const Eigen::Matrix3d& hessian);

  /// The same where the Hessian is a multiple of the identity.
  virtual void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient, double stiffness);

  /// A function of a single number, given its first and second derivatives in that number.
  virtual void add_scalar(std::span<const Slope> slopes, double force, double stiffness);

  virtual void add_touch(const shapes::Stencil& separation, const LinearContact& touch);

  /// For any other term: its gradient at a node, and the block of two nodes, whose mirror image is implied.
  void add_gradient(int node, const Eigen::Vector3d& gradient) {
    gradient_.col(node) += scale_ * gradient;
    ++term_count_;
  }
  virtual void add_block(int /*row*/, int /*column*/, const Eigen::Matrix3d& /*block*/) {}

  /// If not, an energy may spare itself the work.
  [[nodiscard]] virtual bool takes_hessian() const { return false; }

  /// Multiplies everything that is added from now on.
  void set_scale(double scale) { scale_ = scale; }
  [[nodiscard]] double scale() const { return scale_; }

  virtual void clear();
  [[nodiscard]] const Points& gradient() const { return gradient_; }

  /// The arithmetic done so far, in about nanoseconds. Unlike a clock, it is the same in every run.
  [[nodiscard]] virtual double work() const;

 private:
  Points gradient_;
  double scale_ = 1;
  std::size_t term_count_ = 0;
};

/// Also sums the Hessians, and finds the step that minimises the quadratic.
class Solver : public Linearisation {
 public:
  using Linearisation::Linearisation;

  [[nodiscard]] bool takes_hessian() const final { return true; }

  /// Block by block.
  void add_scalar(std::span<const Slope> slopes, double force, double stiffness) override;

  /// Clears it for terms at these nodes.
  virtual void start_at(const Points& /*nodes*/) { clear(); }

  /// Spoils the Hessian. False if that is not positive definite.
  [[nodiscard]] virtual bool factorise() = 0;

  /// The inverse of the factorised Hessian times `forces`.
  [[nodiscard]] virtual Points response_to(const Points& forces) const = 0;

  [[nodiscard]] virtual Points moved(const Points& nodes, const Points& step) const { return nodes + step; }

  /// How many more gradients one factorisation is worth.
  [[nodiscard]] virtual int reuses() const = 0;
};

}  // namespace limber::physics
