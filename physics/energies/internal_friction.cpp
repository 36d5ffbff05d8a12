#include "physics/energies/internal_friction.hpp"

#include <Eigen/Geometry>

#include "physics/energies/bending.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

struct RubbingHinge {
  shapes::Stencil turn;
  double most_moment = 0;
  double onset_rad = 0;
  // At the start of the step:
  Eigen::Vector3d angle = Eigen::Vector3d::Zero();
  Eigen::Matrix3d bends = Eigen::Matrix3d::Zero();  ///< Keeps the changes of `angle` that are no rigid turn.
  Eigen::Vector3d share = Eigen::Vector3d::Zero();  ///< The moment, over the most.

  void start_at(const Points& nodes) {
    const auto* const corners = turn.begin();
    const auto across = [&](int from, int to) {
      return shapes::span_of({corners[from].index, corners[to].index}, nodes);
    };
    const bool is_rod = turn.size() == 3;
    const Eigen::Vector3d axis = (is_rod ? across(0, 2) : across(1, 2).cross(across(0, 3))).normalized();
    bends = axis * axis.transpose();
    bends = is_rod ? Eigen::Matrix3d(Eigen::Matrix3d::Identity() - bends) : bends;
    angle = turn.of(nodes);
    share = share.norm() * (bends * share).normalized();
  }

  /// In onsets.
  [[nodiscard]] Eigen::Vector3d slip_to(const Points& nodes) const {
    return bends * (turn.of(nodes) - angle) / onset_rad;
  }
};

/// Along a slip s in the direction u, the share m of the moment follows dm/ds = u - m.
class DahlFriction final : public History {
 public:
  DahlFriction(std::vector<RubbingHinge> hinges, const Points& nodes) : hinges_(std::move(hinges)) {
    std::ranges::for_each(hinges_, [&](RubbingHinge& hinge) { hinge.start_at(nodes); });
  }

  /// The energy is the work of that moment along a straight slip.
  double linearise(const Points& nodes, Linearisation& terms) const override {
    double energy = 0;
    for (const RubbingHinge& hinge : hinges_) {
      const Eigen::Vector3d slip = hinge.slip_to(nodes);
      const double length = std::max(slip.norm(), 1e-9);
      const Eigen::Vector3d direction = slip / length;
      const double built = -std::expm1(-length);
      const double along = hinge.share.dot(direction);
      const Eigen::Vector3d moment =
          (built + (1 - built) * along) * direction + built / length * (hinge.share - along * direction);
      const double secant = built / length * (1 - std::min(along, 0.0));
      terms.add(hinge.turn, hinge.most_moment * moment,
                hinge.most_moment / hinge.onset_rad * secant * hinge.bends);
      energy += hinge.most_moment * hinge.onset_rad * (length - (1 - along) * built);
    }
    return energy;
  }

  [[nodiscard]] std::shared_ptr<const History> after(const Points& nodes) const override {
    std::vector<RubbingHinge> hinges = hinges_;
    for (RubbingHinge& hinge : hinges) {
      const Eigen::Vector3d slip = hinge.slip_to(nodes);
      hinge.share -= std::expm1(-slip.norm()) * (slip.normalized() - hinge.share);
    }
    return std::make_shared<DahlFriction>(std::move(hinges), nodes);
  }

 private:
  std::vector<RubbingHinge> hinges_;
};

}  // namespace

void add_internal_friction(const ModelSpec& spec, Body& body) {
  const Material& material = spec.material;
  if (material.friction_curvature_per_m == 0 || spec.discretisation.dimension == 3) {
    return;
  }
  std::vector<RubbingHinge> hinges;
  for (const Hinge& hinge : hinges_of(body.rest)) {
    double weights = 0;
    std::ranges::for_each(hinge.turn, [&](const auto& term) { weights += std::abs(term.weight); });
    const double width_m = 4 / weights;  // Over which its angle is a curvature.
    hinges.push_back({hinge.turn,
                      spec.factor(hinge.turn) * material.bending * hinge.leverage *
                          material.friction_curvature_per_m * width_m,
                      material.friction_onset_per_m * width_m});
    couple(hinge.turn, body.couplings);
  }
  body.histories.emplace_back(
      [hinges](const Points& nodes) { return std::make_shared<DahlFriction>(hinges, nodes); });
}

}  // namespace limber::physics
