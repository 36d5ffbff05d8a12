#include "python/bindings/array.hpp"

#include <array>

#include "python/bindings/record.hpp"

// An array is made through the buffer protocol, which every NumPy reads. pybind11's own arrays would tie the
// module to the versions of NumPy that its version knows, and its classes are slow for a dozen in each frame.

namespace limber::python {
namespace {

struct Contents {
  Numbers numbers;
  std::array<char, 2> format;
  int axes;
  py::ssize_t bytes = 0;
  std::array<py::ssize_t, 3> shape{};
  std::array<py::ssize_t, 3> strides{};
};

struct Memory {
  PyObject head;
  Contents contents;
};

int lend_memory(PyObject* self, Py_buffer* view, int flags) {
  auto& [numbers, format, axes, bytes, shape, strides] = reinterpret_cast<Memory*>(self)->contents;
  // Even an empty buffer must point somewhere.
  if (PyBuffer_FillInfo(view, self, bytes > 0 ? numbers.data : self, bytes, 0, flags) != 0) {
    return -1;
  }
  if ((flags & PyBUF_RECORDS_RO) == PyBUF_RECORDS_RO) {  // Otherwise plain bytes are wanted.
    view->format = format.data();
    view->itemsize = static_cast<py::ssize_t>(numbers.item_size);
    view->ndim = axes;
    view->shape = shape.data();
    view->strides = strides.data();
  }
  return 0;
}

void free_memory(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  std::destroy_at(&reinterpret_cast<Memory*>(self)->contents);
  type->tp_free(self);
  Py_DECREF(type);
}

py::object memory_type() {
  std::array<PyType_Slot, 3> slots{{{Py_bf_getbuffer, reinterpret_cast<void*>(lend_memory)},
                                    {Py_tp_dealloc, reinterpret_cast<void*>(free_memory)},
                                    {0, nullptr}}};
  PyType_Spec spec{"limber._core.Memory", sizeof(Memory), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  return checked(PyType_FromSpec(&spec));
}

}  // namespace

py::object array_on(Numbers numbers, std::initializer_list<py::ssize_t> shape) {
  auto* const type = reinterpret_cast<PyTypeObject*>(cached([] { return memory_type(); }).ptr());
  const py::handle wrap = cached([] { return py::object(py::module_::import("numpy").attr("asarray")); });

  const py::object memory = checked(type->tp_alloc(type, 0));
  const char format = numbers.format;
  Contents& contents = *new (&reinterpret_cast<Memory*>(memory.ptr())->contents)
                           Contents{std::move(numbers), {format, '\0'}, static_cast<int>(shape.size())};
  contents.bytes = static_cast<py::ssize_t>(contents.numbers.item_size);
  for (int axis = contents.axes - 1; axis >= 0; --axis) {
    contents.shape.at(axis) = shape.begin()[axis];
    contents.strides.at(axis) = std::exchange(contents.bytes, contents.bytes * shape.begin()[axis]);
  }
  return checked(PyObject_CallOneArg(wrap.ptr(), memory.ptr()));
}

}  // namespace limber::python
