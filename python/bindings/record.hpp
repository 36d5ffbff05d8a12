#pragma once

#include <concepts>
#include <tuple>
#include <utility>

#include "python/bindings/gil.hpp"

namespace limber::python {

/// A member of a struct, and its name in Python.
template <typename Struct, typename Value>
struct Member {
  const char* name;
  Value Struct::*pointer;
};

template <typename Struct, typename Value>
constexpr Member<Struct, Value> member(const char* name, Value Struct::*pointer) {
  return {name, pointer};
}

/// The dataclass of the package that stands for a struct. With no name, it is a dict of keyword arguments.
template <typename... Members>
struct Description {
  const char* name;
  std::tuple<Members...> members;
};

template <typename... Members>
constexpr Description<Members...> described(const char* name, Members... members) {
  return {name, {members...}};
}

/// Each struct that crosses over specialises this, and `Input` and `Output` then convert it.
template <typename Struct>
inline constexpr int record = 0;

template <typename Struct>
concept Recorded = requires {
  record<Struct>.members;
};

/// A member of the Python package.
inline py::object from_package(const char* name) {
  return py::module_::import("limber").attr(name);
}

/// Takes over what a function of Python's C interface has made, or throws its error.
inline py::object checked(PyObject* made) {
  if (made == nullptr) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::object>(made);
}

/// What a lambda gives when it is first asked. It is never released, since Python is gone before static
/// objects are. The GIL guards it: a guard of the compiler's could deadlock with that.
py::handle cached(auto make) {
  static PyObject* made = nullptr;
  if (made == nullptr) {
    made = make().release().ptr();
  }
  return made;
}

template <Recorded Struct>
py::handle class_of() {
  return cached([] { return from_package(record<Struct>.name); });
}

}  // namespace limber::python
