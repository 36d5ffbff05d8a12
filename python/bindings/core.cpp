#include <limber/error.hpp>
#include <opencv2/core/utility.hpp>

#include "python/bindings/parts.hpp"

namespace limber::python {
namespace {

void translate_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    PyErr_SetObject(from_package("InputError").ptr(), Output::write(error.what()).ptr());
  } catch (const std::system_error& error) {
    // OSError picks its subclass by the number.
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), Output::write(error.what())).ptr());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled part of limber. Use it through the package.";
  module.attr("version") = LIMBER_VERSION;
  py::register_exception_translator(translate_error);
  module.def("set_threads", [](py::handle count) {
    const int threads = from_python<int>(count, "the number of threads");
    if (threads < 1) {
      throw InputError("the number of threads must be at least 1");
    }
    without_gil([&] { cv::setNumThreads(std::min(threads, cv::getNumberOfCPUs())); });
  });
  bind_recordings(module);
  bind_shapes(module);
  bind_physics(module);
  bind_tracking(module);
  bind_control(module);
}

}  // namespace limber::python
