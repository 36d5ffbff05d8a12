#pragma once

#include <Eigen/Core>
#include <opencv2/core.hpp>
#include <span>

namespace limber::cells {

/// A network with two hidden layers, which says two things of a pixel from its features. It is small enough
/// to be trained from nothing in a fraction of a second.
class Perceptron {
 public:
  static constexpr int lanes = 64;  ///< Pixels that are worked on at once.
  static constexpr int inputs = 48;
  static constexpr int outputs = 2;

  template <int Rows, int Columns = lanes>
  using Block = Eigen::Matrix<float, Rows, Columns, Eigen::RowMajor>;

  struct Batch {
    Block<inputs> features;  ///< One of them must be constant.
    Block<outputs> targets;  ///< From 0 to 1.
  };

  explicit Perceptron(cv::RNG& random);

  /// Lowers the cross entropy with Adam (Kingma and Ba 2015), at a rate that falls to nothing.
  void train(std::span<const Batch> batches, int steps, cv::RNG& random);

  [[nodiscard]] Block<outputs> log_odds(const Block<inputs>& features) const;

 private:
  static constexpr int hidden = 32;

  struct Weights {
    Block<hidden, inputs> first;
    Block<hidden, hidden> second;
    Block<outputs, hidden> last;
  };

  struct Activations {
    Block<hidden> first;
    Block<hidden> second;
    Block<outputs> last;
  };

  [[nodiscard]] Activations forward(const Block<inputs>& features) const;
  [[nodiscard]] Weights gradient(const Batch& batch) const;

  Weights weights_;
};

}  // namespace limber::cells
