#pragma once

#include <limber/io/result_writer.hpp>

namespace limber::io {

/// A virtual extensometer in one frame. All is NaN if either end is not measured.
struct Extension {
  double length_px = 0;
  double elongation_px = 0;
  double strain = 0;  ///< Engineering: the elongation over the first length.
  double strain_uncertainty = 0;
};

[[nodiscard]] Extension extension_of(const MaterialLine& line, const std::vector<Result>& results);

struct CutPoint {
  double distance_px = 0;  ///< From the line's start, in the first frame.
  Eigen::Vector2d first_pixel;
  FieldSample sample;
};

/// The samples along a line, about as far apart as those of the field.
[[nodiscard]] std::vector<CutPoint> cut_along(const MaterialLine& line, const std::vector<Result>& results);

/// Takes a line that was drawn on the first image to the frame. Throws InputError, whose message begins with
/// `name`, if it cannot be measured: if `needs_ends` on texture, or else if none of it lies there.
[[nodiscard]] MaterialLine placed_line(const MaterialLine& drawn, const Frame& first,
                                       const std::vector<Result>& results, std::string_view name,
                                       bool needs_ends);

}  // namespace limber::io
