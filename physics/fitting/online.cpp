#include "physics/fitting/online.hpp"

#include <limber/error.hpp>

#include "core/archive.hpp"
#include "core/numbers.hpp"
#include "shapes/dense.hpp"

namespace limber::physics {
namespace {

Unknowns cheap_unknowns(const SimulationContext& context) {
  std::vector<const Property*> sought{
      &main_stiffness(context.material),
      &property_of(context.dimension == 3 ? &Material::damping_s : &Material::drag_per_s)};
  if (!context.obstacles.empty()) {
    sought.push_back(&property_of(&Material::friction));
  }
  return {context.material, sought};
}

}  // namespace

OnlineFit::OnlineFit(const Engine& live)
    : unknowns_(cheap_unknowns(live.context())),
      point_(Eigen::VectorXd::Zero(unknowns_.size())),
      information_(Eigen::MatrixXd::Zero(point_.size(), point_.size())),
      evidence_(point_) {
  restart(live);
}

void OnlineFit::restart(const Engine& live) {
  shadows_.assign(point_.size() + 1, live);
  for (int axis = 0; axis <= point_.size(); ++axis) {
    shadows_[axis].set_material(
        unknowns_.material_at(axis < point_.size() ? unknowns_.nudged(point_, axis) : point_));
    shadows_[axis].set_support(Points::Zero(3, live.shape().vertices.cols()));
  }
  age_s_ = 0;
  products_.setZero(point_.size() + 1, point_.size() + 1);
}

void OnlineFit::update() {
  constexpr double facts = 6;
  constexpr double memory = 0.95;
  constexpr double longest_move = 0.4;
  const Eigen::Index size = point_.size();
  const double weight = facts / products_(size, size);
  information_ = memory * information_ + weight * products_.topLeftCorner(size, size);
  evidence_ = memory * evidence_ +
              weight * (products_.topLeftCorner(size, size) * point_ - products_.col(size).head(size));
  const Eigen::VectorXd move =
      shapes::solve_general(information_ + Eigen::MatrixXd::Identity(size, size), evidence_) - point_;
  point_ = unknowns_.clamped(point_ + move.cwiseMax(-longest_move).cwiseMin(longest_move));
}

bool OnlineFit::observe(const Engine& live, const Measurement& measured) {
  constexpr double blind_s = 0.4;
  const Eigen::Index size = point_.size();
  const double size_m = live.context().size_m;
  Eigen::MatrixXd columns(measured.positions.size(), size + 1);
  try {
    for (Eigen::Index axis = 0; axis <= size; ++axis) {
      shadows_[axis].advance(measured.time_s, measured.handling);
      columns.col(axis) =
          softened(replayed(shadows_[axis], measured).positions - measured.positions, 0.02 * size_m)
              .reshaped();
    }
  } catch (const InputError&) {  // An unstable stretch teaches nothing.
    restart(live);
    return false;
  }
  for (Eigen::Index axis = 0; axis < size; ++axis) {
    columns.col(axis) =
        (columns.col(axis) - columns.col(size)) / (unknowns_.nudged(point_, axis) - point_)[axis];
  }
  products_ += columns.transpose() * columns;
  products_(size, size) += static_cast<double>(columns.rows() + 1) * square(1e-4 * size_m);
  age_s_ += measured.time_s;
  if (age_s_ < blind_s) {
    return false;
  }
  update();
  restart(live);
  return true;
}

void OnlineFit::serialise(const Archive& archive, const Engine& live) {
  archive.hint("point", point_);
  archive.hint("information", information_);
  archive.hint("evidence", evidence_);
  if (archive.is_read()) {
    point_ = unknowns_.clamped(point_);
    restart(live);
  }
}

}  // namespace limber::physics
