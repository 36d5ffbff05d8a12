#pragma once

#include <limber/shapes/parametric.hpp>
#include <memory>

#include "python/bindings/gil.hpp"

namespace limber::python {

/// Stands for a subclass of `limber.ParametricShape`. It may be called and dropped without the GIL.
[[nodiscard]] std::shared_ptr<const ParametricShape> own_shape(py::handle shape);

}  // namespace limber::python
