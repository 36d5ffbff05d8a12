#include "simulation/paints.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace limber::simulation {
namespace {

using Eigen::Vector3d;

/// A number from 0 to 1 that looks random, and is fixed for each cell of a grid.
double hash(int x, int y, int z) {
  std::uint32_t bits = x * 0x9E3779B1U + y * 0x85EBCA77U + z * 0xC2B2AE3DU;
  bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
  bits = (bits ^ bits >> 12) * 0x297A2D39U;
  return (bits >> 8) / 0x1p24;
}

/// 0 below `from`, 1 above `to`, and smooth in between.
double ramp(double value, double from, double to) {
  const double share = std::clamp((value - from) / (to - from), 0.0, 1.0);
  return share * share * (3 - 2 * share);
}

/// Smooth blotches from 0 to 1, about one unit across.
double blotches(const Vector3d& point) {
  const Eigen::Vector3i cell = point.array().floor().cast<int>();
  const Vector3d within = (point - cell.cast<double>()).unaryExpr([](double x) { return ramp(x, 0, 1); });
  const auto along_x = [&](int y, int z) {
    const double left = hash(cell.x(), cell.y() + y, cell.z() + z);
    return left + within.x() * (hash(cell.x() + 1, cell.y() + y, cell.z() + z) - left);
  };
  const auto along_y = [&](int z) { return std::lerp(along_x(0, z), along_x(1, z), within.y()); };
  return std::lerp(along_y(0), along_y(1), within.z());
}

Colour blend(const Colour& from, const Colour& to, double share) {
  return from + share * (to - from);
}

}  // namespace

Paint plain(const Colour& colour) {
  return [colour](const Vector3d& /*point*/) { return colour; };
}

Colour wood(const Vector3d& point_m) {
  constexpr double plank_width_m = 0.17;
  const double across = point_m.y() / plank_width_m + 0.3;
  const double plank = std::floor(across);
  const double rings = std::sin(38 * blotches({1.3 * point_m.x(), 13 * point_m.y(), plank}));
  const double fibres = blotches({14 * point_m.x(), 260 * point_m.y(), plank});
  const double age = hash(static_cast<int>(plank), 0, 0);
  const double joint = ramp(std::abs(across - plank - 0.5), 0.485, 0.5);
  return blend({0.89, 0.77, 0.60}, {0.68, 0.51, 0.34}, 0.1 + 0.11 * rings + 0.3 * fibres + 0.25 * age) *
         (1 - 0.3 * joint);
}

Colour braid(const Vector3d& point) {
  const double twist = 1.7 * point.x() + std::atan2(point.z(), point.y());
  return blend({0.10, 0.33, 0.80}, {0.42, 0.72, 0.98}, ramp(std::sin(twist), 0.3, 0.7)) *
         (0.92 + 0.08 * std::sin(3 * twist));
}

Colour floral_print(const Vector3d& point_m) {
  constexpr double cell_m = 0.05;
  static const std::array<Colour, 4> dyes{
      {{0.97, 0.42, 0.38}, {0.99, 0.80, 0.22}, {0.93, 0.97, 1.0}, {0.36, 0.82, 0.78}}};
  Eigen::Vector2d place = point_m.head<2>() / cell_m;
  place.x() += std::floor(place.y()) / 2;
  const Eigen::Vector2i cell = place.array().floor().cast<int>();
  const auto chance = [&](int trait) { return hash(cell.x(), cell.y(), trait); };

  const Eigen::Vector2d offset =
      place - cell.cast<double>() - Eigen::Vector2d(0.42 + 0.16 * chance(0), 0.42 + 0.16 * chance(1));
  const double petals = std::floor(4 + 3 * chance(2));
  const double lobe = std::abs(std::sin(petals / 2 * std::atan2(offset.y(), offset.x()) + 6 * chance(3)));
  const double outline = (0.3 + 0.1 * chance(4)) * (0.55 + 0.45 * lobe);
  const auto dye = static_cast<std::size_t>(dyes.size() * chance(5));

  const Colour ground = Colour(0.13, 0.27, 0.50) * (0.88 + 0.24 * blotches(point_m / 0.006));
  const Colour flower = blend(dyes[(dye + 1) % dyes.size()], dyes[dye], ramp(offset.norm(), 0.07, 0.11));
  return blend(flower, ground, ramp(offset.norm() - outline, -0.02, 0.02));
}

Colour foam(const Vector3d& point_m) {
  const double pore = ramp(blotches(point_m / 0.0055), 0.58, 0.8);
  const Colour dye = blend({0.20, 0.72, 0.56}, {0.50, 0.86, 0.50}, blotches(point_m / 0.025));
  return blend(dye, {0.06, 0.38, 0.32}, 0.8 * pore);
}

}  // namespace limber::simulation
