#include "shapes/level_set/zero_level.hpp"

#include <map>
#include <unordered_map>

#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {
namespace {

/// Finds where the zero level cuts the sides of squares of four cells, and joins the cuts. A cube is six
/// such squares, which is marching cubes without its table and without its cracks.
class Marcher {
 public:
  explicit Marcher(const Field& field) : field_(field) {}

  /// Calls `visit` with the lowest corner of each square (in 2D) or cube that the zero level passes through.
  template <typename Visit>
  void for_each_cut(int axes, Visit visit) const {
    const Eigen::Array3i& size = field_.grid.size;
    const int row_count = axes == 3 ? 4 : 2;
    const std::vector<float> outside(size.x(), 1);
    for (int z = axes == 3 ? -1 : 0; z < size.z(); ++z) {
      for (int y = -1; y < size.y(); ++y) {
        std::array<const float*, 4> rows{};
        for (int i = 0; i < row_count; ++i) {
          const Eigen::Array3i start(0, y + i % 2, z + i / 2);
          rows[i] =
              on_grid(start) ? &field_.values[field_.grid.index(0, start.y(), start.z())] : outside.data();
        }
        for (int x = 0, inside_before = 0; x <= size.x(); ++x) {
          int inside = 0;
          for (int i = 0; i < row_count && x < size.x(); ++i) {
            inside += static_cast<int>(rows[i][x] < 0);
          }
          if (inside + inside_before > 0 && inside + inside_before < 2 * row_count) {
            visit(Eigen::Array3i(x - 1, y, z));
          }
          inside_before = inside;
        }
      }
    }
  }

  /// Adds the pieces of the zero level in a square, each with the inside on its left if `first` turns left
  /// into `second`.
  void cut_square(const Eigen::Array3i& corner, int first, int second, std::map<int, int>& next) {
    std::array<Eigen::Array3i, 4> corners{corner, corner, corner, corner};
    ++corners[1][first], ++corners[2][first], ++corners[2][second], ++corners[3][second];
    std::array<float, 4> values{};
    for (int i = 0; i < 4; ++i) {
      values[i] = value_at(corners[i]);
    }
    const auto inside = [&](int i) { return values[i % 4] < 0; };
    const auto cut = [&](int side) { return vertex_between(corners[side % 4], corners[(side + 1) % 4]); };
    // With two opposite corners inside, the middle of the square says whether they are joined.
    const int turn = (values[0] + values[2]) + (values[1] + values[3]) < 0 ? 1 : 3;
    for (int leaving = 0; leaving < 4; ++leaving) {
      if (inside(leaving) && !inside(leaving + 1)) {
        int entering = leaving + turn;
        while (inside(entering) || !inside(entering + 1)) {
          entering += turn;
        }
        const int from = cut(leaving);
        next[from] = cut(entering);
      }
    }
  }

  std::vector<Eigen::Vector3d> vertices;

 private:
  [[nodiscard]] bool on_grid(const Eigen::Array3i& cell) const {
    return (cell >= 0).all() && (cell < field_.grid.size).all();
  }

  [[nodiscard]] float value_at(const Eigen::Array3i& cell) const {
    const Eigen::Array3i nearest = cell.max(0).min(field_.grid.size - 1);
    const float value = field_.values[field_.grid.index(nearest.x(), nearest.y(), nearest.z())];
    return on_grid(cell) ? value : std::abs(value);
  }

  int vertex_between(const Eigen::Array3i& from, const Eigen::Array3i& to) {
    const Eigen::Array3i middle = from + to + 2;  // In half cells, from the corner beyond the grid.
    const Eigen::Array3i extent = 2 * field_.grid.size + 3;
    const std::int64_t key = (std::int64_t{middle.z()} * extent.y() + middle.y()) * extent.x() + middle.x();
    const auto [entry, is_new] = known_.try_emplace(key, static_cast<int>(vertices.size()));
    if (is_new) {
      constexpr double margin = 1e-3;  // Keeps the vertices around one cell apart.
      const double along =
          std::clamp<double>(value_at(from) / (value_at(from) - value_at(to)), margin, 1 - margin);
      vertices.emplace_back((from.cast<double>() + along * (to - from).cast<double>()) *
                            field_.grid.spacing.cast<double>());
    }
    return entry->second;
  }

  const Field& field_;
  std::unordered_map<std::int64_t, int> known_;
};

/// Removes one closed loop from `next`.
std::vector<int> take_loop(std::map<int, int>& next) {
  std::vector<int> loop;
  for (auto link = next.begin(); link != next.end();) {
    const auto [from, to] = *link;
    loop.push_back(from);
    next.erase(link);
    link = next.find(to);
  }
  return loop;
}

void fill_loop(std::vector<int> loop, std::vector<Eigen::Vector3d>& vertices,
               std::vector<Triangle>& triangles) {
  // A diagonal of a longer loop may lie in a face of the cube, where the next cube may use it too.
  if (loop.size() > 5) {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const int vertex : loop) {
      sum += vertices[vertex];
    }
    vertices.emplace_back(sum / loop.size());
    loop.push_back(loop.front());
    loop.insert(loop.begin(), static_cast<int>(vertices.size()) - 1);
  }
  for (std::size_t i = 2; i < loop.size(); ++i) {
    triangles.push_back({loop[0], loop[i - 1], loop[i]});
  }
}

}  // namespace

Mesh contours(const Field& picture) {
  Marcher marcher(picture);
  std::map<int, int> next;
  marcher.for_each_cut(2, [&](const Eigen::Array3i& corner) { marcher.cut_square(corner, 0, 1, next); });
  Mesh result;
  result.vertices.resize(3, static_cast<int>(next.size()));
  while (!next.empty()) {
    const auto first = static_cast<int>(result.segments.size());
    for (const int vertex : take_loop(next)) {
      const auto index = static_cast<int>(result.segments.size());
      result.vertices.col(index) = marcher.vertices[vertex];
      result.segments.push_back({index, index + 1});
    }
    result.segments.back()[1] = first;
  }
  return result;
}

Mesh isosurface(const Field& volume) {
  Marcher marcher(volume);
  Mesh result;
  std::map<int, int> next;
  marcher.for_each_cut(3, [&](const Eigen::Array3i& corner) {
    for (int axis = 0; axis < 3; ++axis) {
      Eigen::Array3i opposite = corner;
      ++opposite[axis];
      marcher.cut_square(corner, (axis + 1) % 3, (axis + 2) % 3, next);
      marcher.cut_square(opposite, (axis + 2) % 3, (axis + 1) % 3, next);
    }
    while (!next.empty()) {
      fill_loop(take_loop(next), marcher.vertices, result.triangles);
    }
  });
  result.vertices = to_points(marcher.vertices);
  return result;
}

}  // namespace limber::shapes
