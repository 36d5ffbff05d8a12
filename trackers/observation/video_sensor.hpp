#pragma once

#include <memory>

#include "trackers/observation/sensor.hpp"

namespace limber::tracking {

// Ordinary video, for the 2D observation model. The object is half a metre across and a usual frame takes a
// thirtieth of a second, whatever they really are, so one set of defaults serves a worm and a crane's cable.
// Only a window round the object is read, and a large one is scaled down.

/// For a thin open curve.
[[nodiscard]] std::unique_ptr<Sensor> filament_sensor(const Frame& first, const cv::Mat& mask,
                                                      const TrackerOptions& options);

/// For a region within a closed outline.
[[nodiscard]] std::unique_ptr<Sensor> region_sensor(const Frame& first, const cv::Mat& mask,
                                                    const TrackerOptions& options);

/// The same by colour alone, which is quicker and finer, for a model that knows its shape.
[[nodiscard]] std::unique_ptr<Sensor> colour_sensor(const Frame& first, const cv::Mat& mask,
                                                    const TrackerOptions& options);

/// For a model whose cues need no segmentation.
[[nodiscard]] std::unique_ptr<Sensor> plain_sensor(const Frame& first, const cv::Mat& mask,
                                                   const TrackerOptions& options);

/// The same with all the detail that there is, up to a megapixel.
[[nodiscard]] std::unique_ptr<Sensor> texture_sensor(const Frame& first, const cv::Mat& mask,
                                                     const TrackerOptions& options);

}  // namespace limber::tracking
