#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace limber {

/// What digital image correlation (DIC) has found at one material point of a patch. What it has not measured
/// is NaN.
struct FieldSample {
  enum class State : std::uint8_t {
    measured,
    outside,    ///< Not on the patch.
    blank,      ///< Too little texture in the first frame, or no material, as in a hole.
    unmatched,  ///< Its texture is not found in this frame: it is covered, out of view or destroyed.
    crack,      ///< The material has parted here. Its displacement is the mean of the two faces'.
  };
  static constexpr float unknown = std::numeric_limits<float>::quiet_NaN();

  State state = State::outside;
  Eigen::Vector2f displacement_px = Eigen::Vector2f::Constant(unknown);  ///< Since the first frame.
  Eigen::Vector2f uncertainty_px = Eigen::Vector2f::Constant(unknown);   ///< Its standard deviations.
  /// Of the displacement: a row for each of its components, a column for each of the first frame's axes.
  Eigen::Matrix2f gradient = Eigen::Matrix2f::Constant(unknown);
  /// The standard deviation of each entry of `strain()`.
  Eigen::Matrix2f strain_uncertainty = Eigen::Matrix2f::Constant(unknown);
  float correlation = unknown;  ///< Of the texture round it with the reference, from -1 to 1 (ZNCC).
  float gauge_px = unknown;     ///< The length over which the strain is a mean.
  float opening_px = unknown;   ///< On a crack: how far its faces have moved apart.

  /// The tensor of Green and Lagrange, which a rigid turn leaves at zero.
  [[nodiscard]] Eigen::Matrix2d strain() const;

  /// Hencky's tensor, or true strain, in the first frame's axes.
  [[nodiscard]] Eigen::Matrix2d log_strain() const;

  /// The equivalent of `log_strain()` in a material that keeps its volume: in plain tension, that along the
  /// pull.
  [[nodiscard]] double von_mises_strain() const;
};

struct PrincipalStrains {
  double major = 0;
  double minor = 0;
  double angle_rad = 0;  ///< Of the major one, from u towards v.
};

[[nodiscard]] PrincipalStrains principal_strains(const Eigen::Matrix2d& strain);

[[nodiscard]] std::string_view to_string(FieldSample::State state);

/// The displacement and strain all over a patch, on a square grid of material points.
struct Field {
  Eigen::Vector2d origin = Eigen::Vector2d::Zero();  ///< The pixel of the first sample, in the first frame.
  double spacing_px = 1;
  int columns = 0;
  int rows = 0;
  std::vector<FieldSample> samples;      ///< Row by row.
  std::optional<double> pixel_size_m{};  ///< As in `TrackerOptions`.

  /// At any pixel of the first frame. It interpolates between measured samples, and never across a crack.
  [[nodiscard]] FieldSample at(const Eigen::Vector2d& pixel) const;
};

}  // namespace limber
