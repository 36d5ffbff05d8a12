#include "physics/contact/adhesion.hpp"

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

struct Adherends {
  Obstacle obstacle;
  std::size_t place;  ///< Of that, in the world's list.
  std::vector<shapes::Stencil> skin;
  Eigen::VectorXd work_j;  ///< To peel each vertex.
  double clearance_m;
  double reach_m;
};

/// A cohesive zone (Barenblatt 1962). A vertex that touches is bonded to that place, and to pull it off in
/// any direction takes the material's adhesion times its area.
class Adhesion final : public History {
 public:
  explicit Adhesion(std::shared_ptr<const Adherends> parts)
      : parts_(std::move(parts)), anchors_(parts_->skin.size()) {}

  double linearise(const Points& nodes, Linearisation& terms) const override {
    double energy = 0;
    for (int vertex = 0; vertex < std::ssize(anchors_); ++vertex) {
      if (const auto& anchor = anchors_[vertex]) {
        const shapes::Stencil& point = parts_->skin[vertex];
        const Eigen::Vector3d opening = point.of(nodes) - *anchor;
        const double work_j = parts_->work_j[vertex];
        const double left = std::exp(-opening.squaredNorm() / square(parts_->reach_m));
        const double stiffness = 2 * work_j * left / square(parts_->reach_m);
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
      const Eigen::Vector3d place = parts_->skin[vertex].of(nodes);
      if (anchor && (place - *anchor).norm() > broken_reaches * parts_->reach_m) {
        anchor.reset();
      }
      if (!anchor && parts_->obstacle.gap(place, parts_->clearance_m + touching_reaches * parts_->reach_m)) {
        anchor = place;
      }
    }
    return next;
  }

  [[nodiscard]] std::optional<std::size_t> obstacle() const override { return parts_->place; }

 private:
  std::shared_ptr<const Adherends> parts_;
  std::vector<std::optional<Eigen::Vector3d>> anchors_;
};

}  // namespace

void add_adhesion(SimulationContext& context) {
  constexpr double reach_edges =
      1.25;  // Shorter bonds snap one by one, and the force counts what each snap loses.
  for (std::size_t place = 0; context.material.adhesion > 0 && place < context.obstacles.size(); ++place) {
    const double extent =
        context.dimension == 1 ? shapes::length_of(context.shape) : shapes::area_of(context.shape);
    const Adhesion unbonded(
        std::make_shared<Adherends>(Adherends{context.obstacles[place], place, context.body.skin,
                                              context.material.adhesion * extent * context.shares,
                                              context.clearance_m, reach_edges * context.spacing_m}));
    context.body.histories.emplace_back([unbonded](const Points& nodes) { return unbonded.after(nodes); });
  }
}

}  // namespace limber::physics
