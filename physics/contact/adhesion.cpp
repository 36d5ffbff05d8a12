#include "physics/contact/adhesion.hpp"

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

/// A cohesive zone (Barenblatt 1962). A vertex that touches is bonded to that place, and to pull it off in
/// any direction takes the material's adhesion times its area.
class Adhesion final : public History {
 public:
  Adhesion(const SimulationContext& context, std::size_t obstacle)
      : context_(&context),
        obstacle_(obstacle),
        work_j_(context.material.adhesion *
                (context.dimension == 1 ? shapes::length_of(context.shape) : shapes::area_of(context.shape))),
        // Shorter bonds would snap one by one, and the force would count what each snap loses.
        reach_m_(1.25 * context.spacing_m),
        anchors_(context.shares.size()) {}

  double linearise(const Points& nodes, Linearisation& terms) const override {
    double energy = 0;
    for (int vertex = 0; vertex < std::ssize(anchors_); ++vertex) {
      if (const auto& anchor = anchors_[vertex]) {
        const shapes::Stencil& point = context_->body.skin[vertex];
        const Eigen::Vector3d opening = point.of(nodes) - *anchor;
        const double work_j = work_j_ * context_->shares[vertex];
        const double left = std::exp(-opening.squaredNorm() / square(reach_m_));
        const double stiffness = 2 * work_j * left / square(reach_m_);
        terms.add(point, stiffness * opening, stiffness);
        energy += work_j * (1 - left);
      }
    }
    return energy;
  }

  [[nodiscard]] std::shared_ptr<const History> after(const Points& nodes) const override {
    constexpr double broken_reaches = 3;  // All but a ten-thousandth of the work is done.
    constexpr double touching_reaches = 0.03;
    auto next = std::make_shared<Adhesion>(*this);
    for (int vertex = 0; vertex < std::ssize(anchors_); ++vertex) {
      std::optional<Eigen::Vector3d>& anchor = next->anchors_[vertex];
      const Eigen::Vector3d place = context_->body.skin[vertex].of(nodes);
      if (anchor && (place - *anchor).norm() > broken_reaches * reach_m_) {
        anchor.reset();
      }
      if (!anchor &&
          context_->obstacles[obstacle_].gap(place, context_->clearance_m + touching_reaches * reach_m_)) {
        anchor = place;
      }
    }
    return next;
  }

  [[nodiscard]] std::optional<std::size_t> obstacle() const override { return obstacle_; }

 private:
  const SimulationContext* context_;
  std::size_t obstacle_;
  double work_j_;  ///< To peel all of it.
  double reach_m_;
  std::vector<std::optional<Eigen::Vector3d>> anchors_;
};

}  // namespace

void add_adhesion(SimulationContext& context) {
  for (std::size_t obstacle = 0; context.material.adhesion > 0 && obstacle < context.obstacles.size();
       ++obstacle) {
    context.body.histories.emplace_back(
        [&context, obstacle](const Points& nodes) { return Adhesion(context, obstacle).after(nodes); });
  }
}

}  // namespace limber::physics
