#pragma once

#include <Eigen/Core>

// Eigen's dense decompositions are slow to compile, so each is instantiated once, behind these.
namespace limber {

struct Spectrum {
  Eigen::VectorXd values;  ///< Rising.
  Eigen::MatrixXd vectors;
};

[[nodiscard]] Spectrum spectrum_of(const Eigen::MatrixXd& symmetric);

[[nodiscard]] Eigen::MatrixXd solve_general(const Eigen::MatrixXd& matrix,
                                            const Eigen::MatrixXd& right_sides);

[[nodiscard]] bool is_positive_definite(const Eigen::MatrixXd& symmetric);

}  // namespace limber
