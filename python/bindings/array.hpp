#pragma once

#include <initializer_list>
#include <memory>

#include "python/bindings/gil.hpp"

namespace limber::python {

/// Numbers that lie side by side, with the last index running fastest.
struct Numbers {
  std::shared_ptr<void> owner;
  void* data;
  char format;  ///< As in Python's `struct`.
  std::size_t item_size;
};

/// A NumPy array of up to three axes, which keeps the numbers alive and does not copy them.
[[nodiscard]] py::object array_on(Numbers numbers, std::initializer_list<py::ssize_t> shape);

}  // namespace limber::python
