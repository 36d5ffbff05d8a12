#include "shapes/level_set/field.hpp"

#include <limits>

#include "core/numbers.hpp"

namespace limber::shapes {
namespace {

/// Spreads squared distances along a line of cells, as the lower envelope of one parabola for each
/// (Felzenszwalb and Huttenlocher 2012).
class Envelope {
 public:
  void spread(float* line, int count, int stride, double spacing) {
    parabolas_.clear();
    for (int i = 0; i < count; ++i) {
      Parabola next{i * spacing, line[i * stride], -std::numeric_limits<double>::infinity()};
      while (!parabolas_.empty()) {
        const Parabola& last = parabolas_.back();
        next.lowest_from = (next.at(0) - last.at(0)) / (2 * (next.apex - last.apex));
        if (next.lowest_from > last.lowest_from) {
          break;
        }
        parabolas_.pop_back();
      }
      parabolas_.push_back(next);
    }
    for (int i = count - 1; i >= 0; --i) {
      while (parabolas_.back().lowest_from > i * spacing) {
        parabolas_.pop_back();
      }
      line[i * stride] = static_cast<float>(parabolas_.back().at(i * spacing));
    }
  }

 private:
  struct Parabola {
    double apex;
    double height;
    double lowest_from;

    [[nodiscard]] double at(double place) const { return height + square(place - apex); }
  };
  std::vector<Parabola> parabolas_;
};

/// The squared distance to the nearest cell inside, or to the nearest one outside.
Field squared_distance_to(bool side, const Grid& grid, std::span<const std::uint8_t> inside) {
  const float beyond_all = (grid.size.cast<float>() * grid.spacing).square().sum();
  Field result(grid);
  for (int index = 0; index < grid.count(); ++index) {
    result.values[index] = (inside[index] != 0) == side ? 0 : beyond_all;
  }
  Envelope envelope;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const int stride = grid.strides()[axis];
    for (int block = 0; block < grid.count(); block += stride * grid.size[axis]) {
      for (int start = block; start < block + stride; ++start) {
        envelope.spread(&result.values[start], grid.size[axis], stride, grid.spacing[axis]);
      }
    }
  }
  return result;
}

}  // namespace

float Field::at(const Eigen::Vector3f& point) const {
  const Eigen::Array3f place = (point.array() / grid.spacing).max(0).min((grid.size - 1).cast<float>());
  const Eigen::Array3i low = place.cast<int>();
  const Eigen::Array3f share = place - low.cast<float>();
  const Eigen::Array3i step = (low + 1 < grid.size).select(grid.strides(), 0);
  const auto mix = [](float from, float to, float along) { return from + along * (to - from); };
  const auto in_slice = [&](const float* corner) {
    return mix(mix(corner[0], corner[step.x()], share.x()),
               mix(corner[step.y()], corner[step.y() + step.x()], share.x()), share.y());
  };
  const float* first = &values[grid.index(low.x(), low.y(), low.z())];
  return step.z() == 0 ? in_slice(first) : mix(in_slice(first), in_slice(first + step.z()), share.z());
}

Field signed_distance(const Grid& grid, std::span<const std::uint8_t> inside) {
  Field result = squared_distance_to(true, grid, inside);
  const Field to_outside = squared_distance_to(false, grid, inside);
  const float half_cell = grid.spacing.head(grid.axes()).minCoeff() / 2;
  for (int index = 0; index < grid.count(); ++index) {
    float& value = result.values[index];
    value = value > 0 ? std::sqrt(value) - half_cell : half_cell - std::sqrt(to_outside.values[index]);
  }
  return result;
}

}  // namespace limber::shapes
