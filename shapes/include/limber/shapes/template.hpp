#pragma once

#include <limber/shapes/parametric.hpp>
#include <string>
#include <vector>

namespace limber {

/// One figure of a template, and the feature of the image that draws it.
struct TemplatePart {
  enum class Form {
    circle,    ///< x, y, radius.
    disc,      ///< x, y, radius. Its inside is compared with its surroundings.
    parabola,  ///< x and y of each end, then its height: to the left on the way from the first end.
    spline,    ///< x and y of each point that it passes through. It is closed if the last repeats the first.
  };
  enum class Feature {
    edge,    ///< A step in brightness, either way.
    valley,  ///< A dark line, or for a disc a dark blob.
    peak,    ///< A light line or blob.
  };

  Form form = Form::circle;
  /// Sums of numbers and multiples of parameters, such as "0.5 * width - gap + 1".
  std::vector<std::string> numbers;
  Feature seeks = Feature::edge;
  bool is_outline = false;  ///< Such parts, end to end and in order, enclose the object.
  bool is_behind = false;   ///< It shows only within the outline, as an iris does.
};

/// A deformable template (Yuille, Hallinan and Cohen 1992), in a unit of its own with x right and y down.
struct Template {
  std::vector<Parameter> parameters;
  std::vector<TemplatePart> parts;
};

}  // namespace limber
