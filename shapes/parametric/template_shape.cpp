#include "shapes/parametric/template_shape.hpp"

#include <fmt/core.h>

#include <charconv>
#include <limber/error.hpp>
#include <numbers>

#include "shapes/mesh/loops.hpp"

namespace limber::shapes {
namespace {

using Form = TemplatePart::Form;

constexpr std::size_t most_template_items = 100;

/// Reads "0.5 * width - gap + 1" as a multiple of each parameter, and last a constant.
Eigen::RowVectorXd terms_of(std::string text, const std::vector<Parameter>& parameters) {
  const auto refuse = [whole = text](std::string_view cause) {
    throw InputError(fmt::format("\"{:.60}\" {}: write a sum such as 0.5 * width + 1", whole, cause));
  };
  std::erase(text, ' ');
  const Eigen::Index constant = std::ssize(parameters);
  Eigen::RowVectorXd terms = Eigen::RowVectorXd::Zero(constant + 1);
  std::size_t at = 0;
  do {
    double factor = text[at] == '-' ? -1 : 1;
    at += text[at] == '-' || text[at] == '+' ? 1 : 0;
    Eigen::Index target = constant;
    for (bool more = true; more; at += more ? 1 : 0) {
      const std::string name = text.substr(at, text.find_first_of("+-*", at) - at);
      const auto named = std::ranges::find(parameters, name, &Parameter::name);
      double number = 0;
      if (named != parameters.end() && target == constant) {
        target = named - parameters.begin();
        at += name.size();
      } else if (const auto read = std::from_chars(text.data() + at, text.data() + text.size(), number);
                 read.ec == std::errc() && std::isfinite(number)) {
        factor *= number;
        at = read.ptr - text.data();
      } else {
        refuse(named != parameters.end() ? "multiplies two parameters"
                                         : fmt::format("has \"{:.30}\", which is no parameter", name));
      }
      more = text[at] == '*';
    }
    terms[target] += factor;
  } while (text[at] == '+' || text[at] == '-');
  if (at < text.size()) {
    refuse("is not a sum");
  }
  return terms;
}

void check_parameters(const std::vector<Parameter>& parameters) {
  for (const auto& [name, value, spread] : parameters) {
    if (name.empty() || std::ranges::count(parameters, name, &Parameter::name) > 1 || name == "u" ||
        name == "v" || name == "angle_rad" || name == "scale") {
      throw InputError(fmt::format(
          "the name \"{:.30}\" is empty, taken twice or that of the pose: rename the parameter", name));
    }
    if (!std::isfinite(value) || std::isnan(spread) || spread <= 0) {
      throw InputError(fmt::format("the parameter {:.30} needs a finite value and a spread above 0", name));
    }
  }
}

TemplateShape::Part compiled(const TemplatePart& described, const std::vector<Parameter>& parameters) {
  const Eigen::Index count = std::ssize(described.numbers);
  const bool is_round = described.form == Form::circle || described.form == Form::disc;
  if (described.form == Form::spline
          ? count % 2 == 1 || count < 4 || described.numbers.size() > most_template_items
          : count != (is_round ? 3 : 5)) {
    throw InputError(fmt::format(
        "it has {} numbers: give 3 for a circle or disc, 5 for a parabola, and 2 to 50 pairs for a spline",
        count));
  }
  if (described.form == Form::disc &&
      (described.seeks == TemplatePart::Feature::edge || described.is_outline)) {
    throw InputError("a disc seeks a valley or a peak, and is no outline: make it a circle");
  }
  TemplateShape::Part part{described, Eigen::MatrixXd(count, parameters.size() + 1)};
  for (Eigen::Index index = 0; index < count; ++index) {
    part.terms.row(index) = terms_of(described.numbers[index], parameters);
  }
  part.is_closed =
      described.form == Form::spline ? part.terms.topRows<2>() == part.terms.bottomRows<2>() : is_round;
  part.vertex_count = described.form == Form::disc     ? 2
                      : described.form == Form::spline ? 3 * static_cast<int>(count)
                                                       : 20;
  return part;
}

/// Catmull and Rom's spline, a share `t` of the way along.
Eigen::Vector2d on_spline(const Eigen::VectorXd& numbers, bool is_closed, double t) {
  const auto spans = static_cast<int>(numbers.size() / 2 - 1);
  const int span = std::min(static_cast<int>(t * spans), spans - 1);
  const double s = t * spans - span;
  const auto point = [&](int index) -> Eigen::Vector2d {
    return numbers.segment<2>(2 * (is_closed ? (index + spans) % spans : std::clamp(index, 0, spans)));
  };
  const Eigen::Vector2d leaving = (point(span + 1) - point(span - 1)) / 2;
  const Eigen::Vector2d arriving = (point(span + 2) - point(span)) / 2;
  const Eigen::Vector2d chord = point(span + 1) - point(span);
  return point(span) +
         s * (leaving + s * (3 * chord - 2 * leaving - arriving + s * (leaving + arriving - 2 * chord)));
}

Eigen::Vector2d vertex_of(const TemplateShape::Part& part, const Eigen::VectorXd& numbers, int index) {
  const double t = index / (part.vertex_count - (part.is_closed ? 0.0 : 1.0));
  const double angle = 2 * std::numbers::pi * t;
  switch (part.described.form) {
    case Form::circle:
      return numbers.head<2>() + numbers[2] * Eigen::Vector2d(std::cos(angle), std::sin(angle));
    case Form::disc:
      return {numbers[0] + index * numbers[2], numbers[1]};
    case Form::parabola: {
      const Eigen::Vector2d chord = numbers.segment<2>(2) - numbers.head<2>();
      const Eigen::Vector2d left = Eigen::Vector2d(chord.y(), -chord.x()).normalized();
      return numbers.head<2>() + t * chord + 4 * t * (1 - t) * numbers[4] * left;
    }
    case Form::spline:
      break;
  }
  return on_spline(numbers, part.is_closed, t);
}

}  // namespace

TemplateShape::TemplateShape(const Template& described) : parameters_(described.parameters) {
  if (std::max(described.parts.size(), parameters_.size()) > most_template_items) {
    throw InputError(
        fmt::format("the limit is {0} parts and {0} parameters: leave some out", most_template_items));
  }
  check_parameters(parameters_);
  std::vector<int> round;
  int count = 0;
  for (const TemplatePart& each : described.parts) {
    try {
      parts_.push_back(compiled(each, parameters_));
    } catch (const InputError& error) {
      throw InputError(fmt::format("part {}: {}", parts_.size() + 1, error.what()));
    }
    Part& part = parts_.back();
    part.first_vertex = count;
    count += part.vertex_count;
    // An open part ends where the next begins.
    for (int vertex = part.first_vertex; each.is_outline && vertex < count - (part.is_closed ? 0 : 1);
         ++vertex) {
      round.push_back(vertex);
    }
  }
  if (round.empty()) {
    throw InputError("no part is on the outline: mark those that enclose the object");
  }
  outline_.vertices = Points::Zero(3, count);
  outline_.segments = loop_through(round);
}

Mesh TemplateShape::mesh(const Eigen::VectorXd& values) const {
  Mesh drawn = outline_;
  for (const Part& part : parts_) {
    const Eigen::VectorXd numbers =
        part.terms.leftCols(values.size()).lazyProduct(values) + part.terms.rightCols<1>();
    for (int index = 0; index < part.vertex_count; ++index) {
      drawn.vertices.col(part.first_vertex + index).head<2>() = vertex_of(part, numbers, index);
    }
  }
  return drawn;
}

}  // namespace limber::shapes
