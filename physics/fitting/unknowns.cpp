#include "physics/fitting/unknowns.hpp"

#include <algorithm>

#include "physics/models/catalogue.hpp"

namespace limber::physics {
namespace {

constexpr double widest = 4;
constexpr double region_spread = 1.1;  // In the logarithm.

}  // namespace

Unknowns::Unknowns(Material guess, std::vector<const Property*> sought, bool has_regions)
    : guess_(std::move(guess)),
      sought_(std::move(sought)),
      least_(Eigen::VectorXd::Constant(std::ssize(sought_) + (has_regions ? std::ssize(guess_.regions) : 0),
                                       -widest)),
      most_(-least_) {
  const Material typical = with_density(typical_material(guess_.object), guess_.density);
  for (int axis = 0; axis < std::ssize(sought_); ++axis) {
    const Property& property = *sought_[axis];
    double& centre = guess_.*property.value;
    if (property.is_logarithmic && centre == 0) {
      centre = typical.*property.value > 0 ? typical.*property.value : 0.1;
    }
    const auto place_of = [&](double value) {
      return property.is_logarithmic ? std::log(value / centre) / std::log(property.spread)
                                     : (value - centre) / property.spread;
    };
    least_[axis] = std::max(place_of(property.least), -widest);
    most_[axis] = std::min(place_of(property.most), widest);
  }
}

Material Unknowns::material_at(const Eigen::VectorXd& point) const {
  Material material = guess_;
  const auto count = std::ssize(sought_);
  for (int axis = 0; axis < count; ++axis) {
    const Property& property = *sought_[axis];
    double& value = material.*property.value;
    value = property.is_logarithmic ? value * std::pow(property.spread, point[axis])
                                    : value + property.spread * point[axis];
    value = std::clamp(value, property.least, property.most);
  }
  for (Eigen::Index axis = count; axis < size(); ++axis) {
    material.regions[axis - count].factor *=
        std::exp(region_spread * (point[axis] - point.tail(size() - count).mean()));
  }
  return material;
}

Eigen::VectorXd Unknowns::clamped(const Eigen::VectorXd& point) const {
  return point.cwiseMax(least_).cwiseMin(most_);
}

Eigen::VectorXd Unknowns::nudged(Eigen::VectorXd point, Eigen::Index axis) const {
  constexpr double nudge = 0.03;  // Large enough to stand above the roughness of contact.
  point[axis] += point[axis] + nudge > most_[axis] ? -nudge : nudge;
  return point;
}

double Unknowns::rate(const Eigen::VectorXd& point, Eigen::Index axis) const {
  const Material material = material_at(point);
  if (axis >= std::ssize(sought_)) {
    return region_spread * material.regions[axis - sought_.size()].factor;
  }
  const Property& property = *sought_[axis];
  return property.is_logarithmic ? material.*property.value * std::log(property.spread) : property.spread;
}

const Property& property_of(double Material::*value) {
  return *std::ranges::find(properties(), value, &Property::value);
}

const Property& main_stiffness(const Material& material) {
  const bool bends = std::ranges::count(recipe_for(material).shaped_by, &Material::bending) > 0;
  return property_of(bends ? &Material::bending : &Material::stiffness);
}

}  // namespace limber::physics
