#include "trackers/correlation/windows.hpp"

#include <cmath>
#include <cstring>
#include <span>

#include "core/numbers.hpp"
#include "core/vectorise.hpp"

namespace limber::tracking::dic {
namespace {

constexpr int powers = 5;
constexpr std::array<int, terms> power_of_x{0, 1, 0, 2, 1, 0};
constexpr std::array<int, terms> power_of_y{0, 0, 1, 0, 1, 2};

struct Moments {
  std::array<std::array<Windows::Entries, powers>, powers> by_powers{};
  Windows::Entries by_squared_weight{};
};

[[gnu::always_inline]] inline void add_scaled(Windows::Entries& sum, float scale,
                                              const Windows::Entries& entries) {
  using Lanes = float __attribute__((vector_size(sizeof(Windows::Entries))));
  Lanes total;
  Lanes term;
  std::memcpy(&total, sum.data(), sizeof(Lanes));
  std::memcpy(&term, entries.data(), sizeof(Lanes));
  total += scale * term;
  std::memcpy(sum.data(), &total, sizeof(Lanes));
}

LIMBER_VECTORISED void add_row(const Windows::Entries* row, Windows::Tap tap,
                               std::span<Windows::Column> columns) {
  for (Windows::Column& column : columns) {
    const Windows::Entries& entries = *row++;
#pragma GCC unroll 6
    for (std::size_t power = 0; power < tap.size(); ++power) {
      add_scaled(column[power], tap[power], entries);
    }
  }
}

LIMBER_VECTORISED void add_columns(const Windows::Column* columns, std::span<const Windows::Tap> taps,
                                   Moments& moments) {
  for (const Windows::Tap& tap : taps) {
    const Windows::Column& column = *columns++;
#pragma GCC unroll 5
    for (int x = 0; x < powers; ++x) {
#pragma GCC unroll 5
      for (int y = 0; x + y < powers; ++y) {
        add_scaled(moments.by_powers[x][y], tap[x], column[y]);
      }
    }
    add_scaled(moments.by_squared_weight, tap.back(), column.back());
  }
}

}  // namespace

Quadratics NormalEquations::pull_on(const Quadratics& values) const {
  const Quadratics mixed = information[1].lazyProduct(values);
  Quadratics pull = weighted;
  pull.col(0) -= information[0].lazyProduct(values.col(0)) + mixed.col(1);
  pull.col(1) -= information[2].lazyProduct(values.col(1)) + mixed.col(0);
  return pull;
}

Windows::Windows(const Grid<CellMeasurement>& measurements, const Warp& base)
    : entries_(measurements.size()) {
  for_each_in(entries_.all(), [&](cv::Point cell) {
    const auto& [information, weighted] = measurements[cell];
    const Eigen::Matrix2f own = information.cast<float>();
    const Eigen::Vector2f rest =
        (weighted - information * base.extended(offset_between({}, cell)).shift).cast<float>();
    entries_[cell] = {own(0, 0), own(0, 1), own(1, 1), rest.x(), rest.y()};
  });
}

Windows::Span Windows::span_of(int node, int cells) const {
  Span span{std::clamp(static_cast<int>(std::floor((node - window_reach) * spacing_)) + 1, 0, cells - 1), {}};
  for (int cell = span.first; cell < cells && cell < (node + window_reach) * spacing_; ++cell) {
    const auto x = static_cast<float>(cell / spacing_ - node);
    const float root = std::max(1 - square(x / static_cast<float>(window_reach)), 0.0F);
    const float weight = root * root * root;
    span.taps.push_back(
        {weight, weight * x, weight * x * x, weight * x * x * x, weight * square(x * x), square(weight)});
  }
  return span;
}

void Windows::lay(double spacing, int node_columns) {
  spacing_ = spacing;
  row_ = -1;
  across_.clear();
  for (int node = 0; node < node_columns; ++node) {
    across_.push_back(span_of(node, entries_.size().width));
  }
}

NormalEquations Windows::at(cv::Point node) {
  if (std::exchange(row_, node.y) != node.y) {
    columns_.assign(entries_.size().width, {});
    const Span down = span_of(node.y, entries_.size().height);
    for (int row = down.first; const Tap& tap : down.taps) {
      add_row(&entries_[{0, row++}], tap, columns_);
    }
  }
  Moments moments;
  add_columns(&columns_[across_[node.x].first], across_[node.x].taps, moments);
  const auto& [by_powers, by_squared_weight] = moments;
  NormalEquations equations;
#pragma GCC unroll 6
  for (int a = 0; a < terms; ++a) {
#pragma GCC unroll 6
    for (int b = 0; b < terms; ++b) {
      const Entries& entries = by_powers[power_of_x[a] + power_of_x[b]][power_of_y[a] + power_of_y[b]];
      for (int block = 0; block < 3; ++block) {
        equations.information[block](b, a) = entries[block];
      }
    }
    equations.weighted.row(a) << by_powers[power_of_x[a]][power_of_y[a]][3],
        by_powers[power_of_x[a]][power_of_y[a]][4];
  }
  const double total = by_powers[0][0][0] + by_powers[0][0][2];
  equations.mean_weight = total > 0 ? (by_squared_weight[0] + by_squared_weight[2]) / total : 0;
  return equations;
}

}  // namespace limber::tracking::dic
