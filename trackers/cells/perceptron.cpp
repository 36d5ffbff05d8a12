#include "trackers/cells/perceptron.hpp"

#include <array>
#include <cstring>

#include "core/vectorise.hpp"

namespace limber::cells {
namespace {

template <int Rows, int Columns>
using Block = Perceptron::Block<Rows, Columns>;

/// Eigen's own is held to the narrow instructions that every processor has, and takes three times as long.
template <int Rows, int Inner, int Columns>
LIMBER_VECTORISED Block<Rows, Columns> product(const Block<Rows, Inner>& left,
                                               const Block<Inner, Columns>& right) {
  using Eight = float __attribute__((vector_size(32)));
  // Two rows of so many columns at a time keep eight or more sums in flight, with few loads.
  constexpr int width = Columns > 48 ? 32 : Columns;
  Block<Rows, Columns> result;
  for (int row = 0; row < Rows; row += 2) {
    for (int first = 0; first < Columns; first += width) {
      std::array<Eight, width / 8> upper{};
      std::array<Eight, width / 8> lower{};
      for (int inner = 0; inner < Inner; ++inner) {
#pragma GCC unroll 8
        for (int part = 0; part < width / 8; ++part) {
          Eight terms;
          std::memcpy(&terms, &right(inner, first + 8 * part), sizeof(terms));
          upper[part] += left(row, inner) * terms;
          lower[part] += left(row + 1, inner) * terms;
        }
      }
#pragma GCC unroll 8
      for (int part = 0; part < width / 8; ++part) {  // Copied whole, the sums would not stay in registers.
        const Eight one = upper[part];
        const Eight other = lower[part];
        std::memcpy(&result(row, first + 8 * part), &one, sizeof(one));
        std::memcpy(&result(row + 1, first + 8 * part), &other, sizeof(other));
      }
    }
  }
  return result;
}

template <int Rows, int Columns>
Block<Columns, Rows> transposed(const Block<Rows, Columns>& block) {
  return block.transpose();
}

/// The last unit of a layer is constant, and so gives the next its biases.
template <int Rows, int Columns>
Block<Rows, Columns> rectified(Block<Rows, Columns> sums) {
  sums = sums.cwiseMax(0);
  sums.row(Rows - 1).setOnes();
  return sums;
}

template <int Rows, int Columns>
Block<Rows, Columns> where_active(Block<Rows, Columns> slopes, const Block<Rows, Columns>& activations) {
  slopes.array() *= (1e30F * activations.array()).min(1);
  slopes.row(Rows - 1).setZero();
  return slopes;
}

}  // namespace

Perceptron::Perceptron(cv::RNG& random) {
  const auto fill = [&](auto& layer) {  // He et al. 2015.
    for (float& weight : layer.reshaped()) {
      weight = static_cast<float>(random.gaussian(std::sqrt(1.0 / layer.cols())));
    }
  };
  fill(weights_.first);
  fill(weights_.second);
  fill(weights_.last);
}

Perceptron::Activations Perceptron::forward(const Block<inputs>& features) const {
  Activations all;
  all.first = rectified(product(weights_.first, features));
  all.second = rectified(product(weights_.second, all.first));
  all.last = product(weights_.last, all.second);
  return all;
}

Perceptron::Block<Perceptron::outputs> Perceptron::log_odds(const Block<inputs>& features) const {
  return forward(features).last;
}

Perceptron::Weights Perceptron::gradient(const Batch& batch) const {
  constexpr float surest =
      16;  // Beyond these log odds, slopes would become denormal numbers, which are slow.
  const Activations all = forward(batch.features);
  const Block<outputs> last = all.last.array().max(-surest).min(surest).logistic() - batch.targets.array();
  const Block<hidden> second = where_active(product(transposed(weights_.last), last), all.second);
  const Block<hidden> first = where_active(product(transposed(weights_.second), second), all.first);
  return {product(first, transposed(batch.features)), product(second, transposed(all.first)),
          product(last, transposed(all.second))};
}

void Perceptron::train(std::span<const Batch> batches, int steps, cv::RNG& random) {
  constexpr float fastest = 0.01;
  constexpr float warming_steps = 100;
  constexpr float tiny = 1e-6;
  const Weights none{decltype(Weights::first)::Zero(), decltype(Weights::second)::Zero(),
                     decltype(Weights::last)::Zero()};
  Weights means = none;
  Weights squares = none;
  for (int step = 0; step < steps; ++step) {
    const Weights slopes = gradient(batches[random.uniform(0, static_cast<int>(batches.size()))]);
    const auto done = static_cast<float>(step);
    const float rate = fastest * std::min(done / warming_steps, 1 - done / static_cast<float>(steps));
    const auto descend = [&](auto layer) {
      (means.*layer).array() += 0.1F * ((slopes.*layer - means.*layer).array() + tiny * tiny);
      (squares.*layer).array() +=
          0.01F * ((slopes.*layer).array().square() + tiny - (squares.*layer).array());
      (weights_.*layer).array() -= rate * (means.*layer).array() * (squares.*layer).array().rsqrt();
    };
    descend(&Weights::first);
    descend(&Weights::second);
    descend(&Weights::last);
  }
}

}  // namespace limber::cells
