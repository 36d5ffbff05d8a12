#include "shapes/level_set/level_set.hpp"

#include <numeric>

#include "core/numbers.hpp"

namespace limber::shapes {
namespace {

float with_side_of(float value, float magnitude) {
  constexpr float least = 1e-6F;  // Zero would count as outside.
  return value < 0 ? -std::max(magnitude, least) : magnitude;
}

}  // namespace

LevelSet::LevelSet(Field inside_negative, int layers)
    : distance_(std::move(inside_negative)),
      layers_(layers),
      far_(static_cast<float>(layers)),
      in_band_(distance_.values.size(), 0) {
  const Eigen::Array3i& size = distance_.grid.size;
  for (int z = 0, index = 0; z < size.z(); ++z) {
    for (int y = 0; y < size.y(); ++y) {
      for (int x = 0; x < size.x(); ++x, ++index) {
        if (const Cell cell{index, {x, y, z}}; on_front(cell)) {
          next_front_.push_back(cell);
          front_distances_.push_back(distance_on_front(cell));
        }
      }
    }
  }
  for (float& value : distance_.values) {
    value = with_side_of(value, far_);
  }
  grow_band();
}

LevelSet::Slope LevelSet::slope(const Cell& cell) const {
  const auto [back, ahead] = distance_.grid.steps_from(cell.at);
  const float* here = &distance_.values[cell.index];
  const Eigen::Array3f per_cell = distance_.grid.spacing.inverse();
  Eigen::Vector3f gradient = Eigen::Vector3f::Zero();
  float laplacian = 0;
  float across = 0;  // The second derivative along the gradient, times the gradient's squared length.
  for (int i = 0; i < distance_.grid.axes(); ++i) {
    gradient[i] = (here[ahead[i]] - here[back[i]]) * per_cell[i] / 2;
    const float second = (here[ahead[i]] + here[back[i]] - 2 * *here) * square(per_cell[i]);
    laplacian += second;
    across += square(gradient[i]) * second;
    for (int j = 0; j < i; ++j) {
      const float twist = here[ahead[i] + ahead[j]] + here[back[i] + back[j]] - here[ahead[i] + back[j]] -
                          here[back[i] + ahead[j]];
      across += gradient[i] * gradient[j] * twist * per_cell[i] * per_cell[j] / 2;
    }
  }
  const float sharpest = (distance_.grid.axes() - 1) * per_cell.maxCoeff();
  const float steepness = gradient.norm();
  if (steepness < 1e-4F) {
    return {Eigen::Vector3f::Zero(), std::clamp(laplacian, -sharpest, sharpest)};
  }
  const float curvature = (laplacian - across / square(steepness)) / steepness;
  return {gradient / steepness, std::clamp(curvature, -sharpest, sharpest)};
}

void LevelSet::advance(std::span<const float> outwards) {
  for (std::size_t i = 0; i < band_.size(); ++i) {
    distance_.values[band_[i].index] -= outwards[leaders_[i]];
  }
  float furthest = 0;
  for (const float move : outwards) {
    furthest = std::max(furthest, std::abs(move));
  }
  travel_ += furthest;
  if (travel_ >= 0.7F) {
    redistance();
  }
}

void LevelSet::redistance() {
  for (const Cell& cell : band_) {
    if (on_front(cell)) {
      next_front_.push_back(cell);
      front_distances_.push_back(distance_on_front(cell));
    }
  }
  for (const Cell& cell : band_) {
    distance_.values[cell.index] = with_side_of((*this)[cell], far_);
    in_band_[cell.index] = 0;
  }
  grow_band();
}

inline bool LevelSet::on_front(const Cell& cell) const {
  const auto [back, ahead] = distance_.grid.steps_from(cell.at);
  const float* here = &distance_.values[cell.index];
  int inside = 0;
  for (int axis = 0; axis < 3; ++axis) {
    inside += static_cast<int>(here[back[axis]] < 0) + static_cast<int>(here[ahead[axis]] < 0);
  }
  return inside != (*here < 0 ? 6 : 0);
}

/// The value over its slope. Where the front passes between two cells both use the slope between them, so
/// that it stays in place (after Russo and Smereka 2000).
float LevelSet::distance_on_front(const Cell& cell) const {
  const auto [back, ahead] = distance_.grid.steps_from(cell.at);
  const float* here = &distance_.values[cell.index];
  float squared_slope = 0;
  for (int axis = 0; axis < distance_.grid.axes(); ++axis) {
    float rise = 0;
    for (const int step : {back[axis], ahead[axis]}) {
      rise = std::max(rise, (here[step] < 0) != (*here < 0) ? std::abs(here[step] - *here) : 0);
    }
    rise = rise > 0 ? rise : (here[ahead[axis]] - here[back[axis]]) / 2;
    squared_slope += square(rise);
  }
  return with_side_of(*here, std::abs(*here) / std::max(std::sqrt(squared_slope), 1e-12F));
}

/// Solves the eikonal equation at one cell with upwind differences (Rouy and Tourin 1992).
float LevelSet::distance_by_neighbours(const Cell& cell) const {
  const auto [back, ahead] = distance_.grid.steps_from(cell.at);
  const float* here = &distance_.values[cell.index];
  const int axes = distance_.grid.axes();
  std::array<float, 3> nearest{};  // On each axis, in rising order.
  for (int axis = 0; axis < axes; ++axis) {
    nearest[axis] = std::min(std::abs(here[back[axis]]), std::abs(here[ahead[axis]]));
    for (int i = axis; i > 0 && nearest[i] < nearest[i - 1]; --i) {
      std::swap(nearest[i], nearest[i - 1]);
    }
  }
  float result = std::min(nearest[0] + 1, far_);
  float sum = nearest[0];
  float squares = square(sum) - 1;
  for (int used = 2; used <= axes && nearest[used - 1] < result; ++used) {
    sum += nearest[used - 1];
    squares += square(nearest[used - 1]);
    result = std::min(result, (sum + std::sqrt(std::max(square(sum) - used * squares, 0.0F))) / used);
  }
  return with_side_of(*here, result);
}

void LevelSet::add_neighbours(std::size_t of) {
  const Cell cell = band_[of];
  const int leader = leaders_[of];
  const auto [back, ahead] = distance_.grid.steps_from(cell.at);
  for (int axis = 0; axis < distance_.grid.axes(); ++axis) {
    for (const int step : {back[axis], ahead[axis]}) {
      if (in_band_[cell.index + step] == 0) {
        in_band_[cell.index + step] = 1;
        band_.push_back({cell.index + step, cell.at});
        band_.back().at[axis] += step > 0 ? 1 : -1;
        leaders_.push_back(leader);
      }
    }
  }
}

void LevelSet::grow_band() {
  band_.swap(next_front_);
  front_count_ = band_.size();
  leaders_.resize(front_count_);
  std::iota(leaders_.begin(), leaders_.end(), 0);
  for (std::size_t i = 0; i < front_count_; ++i) {
    distance_.values[band_[i].index] = front_distances_[i];
    in_band_[band_[i].index] = 1;
  }
  std::size_t begin = 0;
  for (int layer = 1; layer < layers_; ++layer) {
    const std::size_t end = band_.size();
    for (std::size_t i = begin; i < end; ++i) {
      add_neighbours(i);
    }
    for (std::size_t i = end; i < band_.size(); ++i) {
      distance_.values[band_[i].index] = distance_by_neighbours(band_[i]);
    }
    // A cell's nearest neighbour may be a later one of its own layer.
    for (std::size_t i = band_.size(); i-- > end && layer + 1 < layers_;) {
      distance_.values[band_[i].index] = distance_by_neighbours(band_[i]);
    }
    begin = end;
  }
  next_front_.clear();
  front_distances_.clear();
  travel_ = 0;
}

}  // namespace limber::shapes
