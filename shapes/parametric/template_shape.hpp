#pragma once

#include <limber/shapes/template.hpp>

#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

/// The vertices of a template: some along each curve, and the centre and one point of the rim of each disc.
/// Its segments run round the outline.
class TemplateShape final : public ParametricShape {
 public:
  /// Throws InputError if the parts or parameters make no sense.
  explicit TemplateShape(const Template& described);

  [[nodiscard]] std::vector<Parameter> parameters() const override { return parameters_; }
  [[nodiscard]] Mesh mesh(const Eigen::VectorXd& values) const override;

  struct Part {
    TemplatePart described;
    Eigen::MatrixXd terms;  ///< For each number, its multiple of each parameter, and last its constant.
    bool is_closed = false;
    int first_vertex = 0;
    int vertex_count = 0;
  };
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

 private:
  std::vector<Parameter> parameters_;
  std::vector<Part> parts_;
  Mesh outline_;
};

}  // namespace limber::shapes
