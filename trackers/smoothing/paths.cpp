#include "trackers/smoothing/paths.hpp"

#include <algorithm>
#include <array>

namespace limber::tracking {
namespace {

/// The variance r of the jitter over that of the acceleration, q. A path's second differences have the
/// variance q + 6 r, and neighbours among them the covariance -4 r.
double jitter_over_acceleration(const std::vector<Path>& paths) {
  constexpr double least = 1e-3;
  constexpr double most = 10;
  double variance = 0;
  double covariance = 0;
  for (const Path& path : paths) {
    const auto& at = path.pixels;
    for (std::size_t i = 3; i < at.size(); ++i) {
      if (path.is_found[i - 3] && path.is_found[i - 2] && path.is_found[i - 1] && path.is_found[i]) {
        const Eigen::Vector2d earlier = at[i - 3] - 2 * at[i - 2] + at[i - 1];
        const Eigen::Vector2d later = at[i - 2] - 2 * at[i - 1] + at[i];
        variance += (earlier.squaredNorm() + later.squaredNorm()) / 2;
        covariance += earlier.dot(later);
      }
    }
  }
  const double jitter = -covariance / 4;
  return std::clamp(jitter / std::max(variance - 6 * jitter, 1e-12), least, most);
}

/// Minimises the sum of weight * |x - pixel|^2 + stiffness * |second difference of x|^2 (Whittaker, 1923),
/// which is what a Kalman smoother with constant velocity gives.
void whittaker_smooth(std::vector<Eigen::Vector2d>& pixels, const std::vector<double>& weights,
                      double stiffness) {
  constexpr std::array<double, 3> difference{1, -2, 1};
  const int count = static_cast<int>(pixels.size());
  std::vector<std::array<double, 3>> bands(count);  // Row i of the symmetric matrix, from its diagonal on.
  for (int i = 0; i < count; ++i) {
    bands[i][0] += weights[i];
    pixels[i] *= weights[i];
    for (int a = 0; i + 2 < count && a < 3; ++a) {
      for (int b = a; b < 3; ++b) {
        bands[i + a][b - a] += stiffness * difference[a] * difference[b];
      }
    }
  }
  for (int i = 0; i < count; ++i) {
    for (int a = 1; a < 3 && i + a < count; ++a) {
      const double factor = bands[i][a] / bands[i][0];
      for (int b = a; b < 3; ++b) {
        bands[i + a][b - a] -= factor * bands[i][b];
      }
      pixels[i + a] -= factor * pixels[i];
    }
  }
  for (int i = count - 1; i >= 0; --i) {
    for (int a = 1; a < 3 && i + a < count; ++a) {
      pixels[i] -= bands[i][a] * pixels[i + a];
    }
    pixels[i] /= bands[i][0];
  }
}

/// Before the first found pixel and after the last there is nothing to bridge to, so predictions count.
std::vector<double> weights_of(const Path& path, bool periodic) {
  constexpr double of_gap = 1e-12;
  constexpr double of_exact = 1e9;
  const auto& found = path.is_found;
  const auto first = std::find(found.begin(), found.end(), true) - found.begin();
  const auto end = found.rend() - std::find(found.rbegin(), found.rend(), true);
  std::vector<double> weights(found.size(), 1);
  for (auto i = first; i < (periodic ? std::ssize(found) : end); ++i) {
    weights[i] = found[i] ? 1 : of_gap;
  }
  weights.front() = path.starts_exactly ? of_exact : 1;
  return weights;
}

template <typename Value>
std::vector<Value> thrice(const std::vector<Value>& values) {
  std::vector<Value> all = values;
  all.insert(all.end(), values.begin(), values.end());
  all.insert(all.end(), values.begin(), values.end());
  return all;
}

}  // namespace

void smooth_paths(std::vector<Path>& paths, bool periodic) {
  const double stiffness = jitter_over_acceleration(paths);
  for (Path& path : paths) {
    const std::vector<double> weights = weights_of(path, periodic);
    if (periodic) {
      std::vector<Eigen::Vector2d> cycles = thrice(path.pixels);
      whittaker_smooth(cycles, thrice(weights), stiffness);
      std::copy_n(cycles.begin() + std::ssize(weights), weights.size(), path.pixels.begin());
    } else {
      whittaker_smooth(path.pixels, weights, stiffness);
    }
  }
}

}  // namespace limber::tracking
