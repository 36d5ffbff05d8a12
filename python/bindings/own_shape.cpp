#include <fmt/core.h>

#include <limber/error.hpp>

#include "python/bindings/input.hpp"
#include "python/bindings/output.hpp"

namespace limber::python {
namespace {

class OwnShape final : public ParametricShape {
 public:
  explicit OwnShape(py::handle shape)
      : parameters_(from_python<std::vector<Parameter>>(shape.attr("parameters")(), "parameters()")),
        shape_(shape) {
    Eigen::VectorXd values(parameters_.size());
    std::ranges::transform(parameters_, values.data(), &Parameter::value);
    first_ = asked_mesh(values);
    shape_.inc_ref();
  }
  OwnShape(const OwnShape&) = delete;
  OwnShape& operator=(const OwnShape&) = delete;

  ~OwnShape() override {
    const PyGILState_STATE earlier = PyGILState_Ensure();
    Py_DECREF(shape_.ptr());
    PyGILState_Release(earlier);
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override { return parameters_; }

  [[nodiscard]] Mesh mesh(const Eigen::VectorXd& values) const override {
    Mesh found = asked_mesh(values);
    if (found.vertices.cols() != first_.vertices.cols() || found.segments != first_.segments ||
        found.triangles != first_.triangles || found.tetrahedra != first_.tetrahedra) {
      throw InputError("mesh() gave another mesh than at first. Let only the vertices' places change.");
    }
    return found;
  }

  [[nodiscard]] Eigen::MatrixXd jacobian(const Eigen::VectorXd& values) const override {
    const py::gil_scoped_acquire gil;
    const py::object given = shape_.attr("jacobian")(to_python(values));
    if (given.is_none()) {
      return ParametricShape::jacobian(values);
    }
    std::array<py::ssize_t, 3> shape{values.size(), first_.vertices.cols(), 3};
    return Eigen::MatrixXd::Map(Input::numbers(given, shape, "jacobian()").data(), first_.vertices.size(),
                                values.size());
  }

 private:
  [[nodiscard]] Mesh asked_mesh(const Eigen::VectorXd& values) const {
    const py::gil_scoped_acquire gil;
    return from_python<Mesh>(shape_.attr("mesh")(to_python(values)), "mesh()");
  }

  std::vector<Parameter> parameters_;
  py::handle shape_;
  Mesh first_;
};

}  // namespace

std::shared_ptr<const ParametricShape> own_shape(py::handle shape) {
  return std::make_shared<OwnShape>(shape);
}

}  // namespace limber::python
