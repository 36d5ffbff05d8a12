#include "physics/solvers/newton_system.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "core/vectorise.hpp"

namespace limber::physics {
namespace {

using BlockRow = NewtonSystem::BlockRow;
using Block = Eigen::Map<Eigen::Matrix<double, 3, 3, Eigen::RowMajor>, 0, Eigen::OuterStride<>>;

constexpr int lanes = 4;
using Pack = double __attribute__((vector_size(lanes * sizeof(double))));

// Zeros before each row let a dot product start early and so run over whole packs.
constexpr int padding = lanes - 1;

Block block_at(double* values, const BlockRow& row, int column) {
  return Block(values + row.origin + 3 * column, Eigen::OuterStride<>(row.stride));
}

/// Subtracts from the block at `node` of row `a` the product of rows `a` and `b` left of that node.
[[gnu::always_inline]] inline void eliminate(double* values, const BlockRow& a, const BlockRow& b, int node) {
  const int end = 3 * node;
  const int length = end - 3 * std::max(a.first_node, b.first_node);
  std::array<Pack, 9> sums{};
  for (int column = end - (length + padding) / lanes * lanes; column < end; column += lanes) {
#pragma GCC unroll 9
    for (int k = 0; k < 9; ++k) {
      Pack left;
      Pack right;
      std::memcpy(&left, values + a.origin + k / 3 * a.stride + column, sizeof(Pack));
      std::memcpy(&right, values + b.origin + k % 3 * b.stride + column, sizeof(Pack));
      sums[k] += left * right;
    }
  }
#pragma GCC unroll 9
  for (int k = 0; k < 9; ++k) {
    values[a.origin + k / 3 * a.stride + end + k % 3] -=
        (sums[k][0] + sums[k][2]) + (sums[k][1] + sums[k][3]);
  }
}

/// Replaces the lower triangle by its Cholesky factor, with the reciprocals on the diagonal.
LIMBER_VECTORISED bool factorise_rows(std::span<const BlockRow> rows, double* values) {
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (int j = rows[i].first_node; j <= i; ++j) {
      eliminate(values, rows[i], rows[j], j);
      Block block = block_at(values, rows[i], j);
      const Block pivot = block_at(values, rows[j], j);
#pragma GCC unroll 9
      for (int k = 0; k < 9; ++k) {
        const int row = k / 3;
        const int column = k % 3;
        double value = block(row, column);
        for (int left = 0; left < column; ++left) {
          value -= block(row, left) * pivot(column, left);
        }
        if (j < i || column < row) {
          block(row, column) = value * pivot(column, column);
        } else if (column == row) {
          if (!(value > 0)) {
            return false;
          }
          block(row, column) = 1 / std::sqrt(value);
        }
      }
    }
  }
  return true;
}

/// Solves with the factor and then with its transpose, in place. Zeros go before `x` as before each row.
LIMBER_VECTORISED void substitute(std::span<const BlockRow> rows, const double* values, double* x) {
  for (int node = 0; node < std::ssize(rows); ++node) {
    const double* const row = values + rows[node].origin;
    const int end = 3 * node;
    std::array<Pack, 3> sums{};
    for (int column = end - (3 * (node - rows[node].first_node) + padding) / lanes * lanes; column < end;
         column += lanes) {
      Pack known;
      std::memcpy(&known, x + column, sizeof(Pack));
#pragma GCC unroll 3
      for (int k = 0; k < 3; ++k) {
        Pack factors;
        std::memcpy(&factors, row + k * rows[node].stride + column, sizeof(Pack));
        sums[k] += factors * known;
      }
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; ++k) {
      const double* const diagonal = row + k * rows[node].stride + end;
      double value = x[end + k] - ((sums[k][0] + sums[k][2]) + (sums[k][1] + sums[k][3]));
      for (int left = 0; left < k; ++left) {
        value -= diagonal[left] * x[end + left];
      }
      x[end + k] = value * diagonal[k];
    }
  }
  for (auto node = static_cast<int>(rows.size()) - 1; node >= 0; --node) {
    const double* const row = values + rows[node].origin;
    const int stride = rows[node].stride;
    const int end = 3 * node;
    const double third = x[end + 2] * row[2 * stride + end + 2];
    const double second = (x[end + 1] - third * row[2 * stride + end + 1]) * row[stride + end + 1];
    const double first = (x[end] - third * row[2 * stride + end] - second * row[stride + end]) * row[end];
    x[end] = first;
    x[end + 1] = second;
    x[end + 2] = third;
    for (int column = 3 * rows[node].first_node; column < end; ++column) {
      x[column] -= first * row[column] + second * row[stride + column] + third * row[2 * stride + column];
    }
  }
}

using Members = Eigen::Matrix<float, 1, Ensemble::ColsAtCompileTime>;
using Floats = float __attribute__((vector_size(8 * sizeof(float))));
constexpr int packs = sizeof(Members) / sizeof(Floats);

/// The sum of the rows of an ensemble from `from` up to `to`, each times its entry.
LIMBER_VECTORISED Members gathered(const double* entries, int from, int to, const Ensemble& ensemble) {
  std::array<Floats, packs> sums{};
  for (int row = from; row < to; ++row) {
    const auto entry = static_cast<float>(entries[row]);
#pragma GCC unroll 4
    for (int k = 0; k < packs; ++k) {
      Floats part;
      std::memcpy(&part, &ensemble(row, 8 * k), sizeof(Floats));
      sums[k] += entry * part;
    }
  }
  Members sum;
  std::memcpy(sum.data(), sums.data(), sizeof(sums));
  return sum;
}

/// Adds `members`, times its entry, to each of those rows.
LIMBER_VECTORISED void spread(const double* entries, int from, int to, const Members& members,
                              Ensemble& ensemble) {
  std::array<Floats, packs> parts{};
  std::memcpy(parts.data(), members.data(), sizeof(parts));
  float* const first = ensemble.data();
  for (int row = from; row < to; ++row) {
    const auto entry = static_cast<float>(entries[row]);
#pragma GCC unroll 4
    for (int k = 0; k < packs; ++k) {
      Floats part;
      std::memcpy(&part, first + 8 * (packs * row + k), sizeof(Floats));
      part += entry * parts[k];
      std::memcpy(first + 8 * (packs * row + k), &part, sizeof(Floats));
    }
  }
}

}  // namespace

NewtonSystem::NewtonSystem(int node_count, const std::vector<Segment>& couplings)
    : Solver(node_count), rows_(node_count) {
  for (int node = 0; node < node_count; ++node) {
    rows_[node].first_node = node;
  }
  for (const auto& [a, b] : couplings) {
    int& first = rows_[std::max(a, b)].first_node;
    first = std::min({first, a, b});
  }
  std::ptrdiff_t size = 0;
  for (int node = 0; node < node_count; ++node) {
    BlockRow& row = rows_[node];
    row.stride = padding + 3 * (node + 1 - row.first_node);
    row.origin = size + padding - 3 * row.first_node;
    size += 3 * row.stride;
  }
  values_.resize(size);
}

void NewtonSystem::clear() {
  std::ranges::fill(values_, 0);
  Solver::clear();
}

template <typename AddToBlock>
void NewtonSystem::scatter(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
                           AddToBlock add_to_block) {
  const auto accumulate = [&](int row, int column, double weight) {
    add_to_block(block_at(values_.data(), rows_[row], column), weight);
  };
  for (const auto& [row, row_weight] : at) {
    add_gradient(row, row_weight * gradient);
    for (const auto& [column, column_weight] : at) {
      const double weight = row_weight * column_weight;
      if (column < rows_[row].first_node) {
        accumulate(row, row, std::abs(weight));
        accumulate(column, column, std::abs(weight));
      } else if (column <= row) {
        accumulate(row, column, weight);
      }
    }
  }
}

void NewtonSystem::add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
                       const Eigen::Matrix3d& hessian) {
  const Eigen::Matrix<double, 3, 3, Eigen::RowMajor> scaled = scale() * hessian;
  scatter(at, gradient, [&](Block block, double weight) { block += weight * scaled; });
}

void NewtonSystem::add(const shapes::Stencil& at, const Eigen::Vector3d& gradient, double stiffness) {
  const double scaled = scale() * stiffness;
  scatter(at, gradient, [&](Block block, double weight) { block.diagonal().array() += weight * scaled; });
}

void NewtonSystem::add_block(int row, int column, const Eigen::Matrix3d& block) {
  assert(std::min(row, column) >= rows_[std::max(row, column)].first_node);
  if (row >= column) {
    block_at(values_.data(), rows_[row], column) += scale() * block;
  } else {
    block_at(values_.data(), rows_[column], row) += scale() * block.transpose();
  }
}

bool NewtonSystem::factorise() {
  ++factorisations_;
  return gradient().allFinite() && factorise_rows(rows_, values_.data());
}

Points NewtonSystem::response_to(const Points& forces) const {
  Eigen::VectorXd padded = Eigen::VectorXd::Zero(padding + forces.size());
  padded.tail(forces.size()) = forces.reshaped();
  substitute(rows_, values_.data(), padded.data() + padding);
  return padded.tail(forces.size()).reshaped(3, forces.cols());
}

Points NewtonSystem::solve() {
  return factorise() ? response_to(-gradient()) : Points::Zero(3, gradient().cols());
}

std::pair<const double*, int> NewtonSystem::entries_of(int row) const {
  const BlockRow& block = rows_[row / 3];
  return {values_.data() + block.origin + row % 3 * block.stride, 3 * block.first_node};
}

Ensemble NewtonSystem::times(const Ensemble& displacements) const {
  Ensemble forces(displacements.rows(), displacements.cols());
  for (int row = 0; row < forces.rows(); ++row) {
    const auto [entries, from] = entries_of(row);
    forces.row(row) = gathered(entries, from, row + 1, displacements);
    spread(entries, from, row, displacements.row(row), forces);
  }
  return forces;
}

Ensemble NewtonSystem::forward_substituted(Ensemble columns) const {
  for (int row = 0; row < columns.rows(); ++row) {
    const auto [entries, from] = entries_of(row);
    columns.row(row) = (columns.row(row) - gathered(entries, from, row, columns)) * entries[row];
  }
  return columns;
}

Ensemble NewtonSystem::back_substituted(Ensemble columns) const {
  for (auto row = static_cast<int>(columns.rows()) - 1; row >= 0; --row) {
    const auto [entries, from] = entries_of(row);
    columns.row(row) *= static_cast<float>(entries[row]);
    spread(entries, from, row, -columns.row(row), columns);
  }
  return columns;
}

double NewtonSystem::bandwidth() const {
  return static_cast<double>(values_.size()) / static_cast<double>(9 * rows_.size());
}

int NewtonSystem::reuses() const {
  return std::min(static_cast<int>(bandwidth() / 3) - 1, 12);
}

double NewtonSystem::work() const {
  return Solver::work() + factorisations_ * static_cast<double>(values_.size()) * (4 + bandwidth() / 6);
}

}  // namespace limber::physics
