#pragma once

#include "python/bindings/input.hpp"
#include "python/bindings/output.hpp"

namespace limber::python {

// The parts of `limber._core`. The package gives them their signatures and documents them, and sees to it
// that one thread at a time uses an object.

void bind_recordings(py::module_& module);
void bind_shapes(py::module_& module);
void bind_physics(py::module_& module);
void bind_tracking(py::module_& module);
void bind_control(py::module_& module);

/// Does `work` without the GIL, and converts what it gives.
py::object computed(const auto& work) {
  return to_python(without_gil(work));
}

inline std::filesystem::path path_of(py::handle path) {
  return from_python<std::filesystem::path>(path, "the path");
}

}  // namespace limber::python
