#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>

namespace limber::python {

namespace py = pybind11;

/// Lets other Python threads run while it lives.
class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  // Before 3.14, an exiting Python unwinds a daemon thread that asks for the GIL. In pybind11's own guard
  // that aborts the process. Here the thread waits for the end, as later versions have it do.
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      while (true) {
        std::this_thread::sleep_for(std::chrono::hours(1));
      }
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// What `work` returns, by value. It must touch no Python object.
auto without_gil(const auto& work) {
  const ReleasedGil released;
  return work();
}

/// For long work to call now and then, with or without the GIL. It throws on Ctrl-C, and calls `callback`
/// unless that is None.
inline void check_signals(py::handle callback = Py_None) {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) {
    throw py::error_already_set();
  }
  if (!callback.is_none()) {
    callback();
  }
}

}  // namespace limber::python
