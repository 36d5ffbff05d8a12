#include <limber/vision/cameras.hpp>

#include "python/bindings/gil.hpp"

// A module of its own, so that only a program that uses a camera loads the cameras' libraries.

namespace limber::python {
namespace {

/// A feed together with the source that it reads.
class OwnFeed final : public FrameSource {
 public:
  explicit OwnFeed(std::unique_ptr<FrameSource> source)
      : source_(std::move(source)), feed_(*source_, [] { return check_signals(), false; }) {}

  std::optional<Frame> next() override { return feed_.next(); }
  [[nodiscard]] double fps() const override { return feed_.fps(); }
  [[nodiscard]] std::string_view time_source() const override { return feed_.time_source(); }
  [[nodiscard]] std::vector<std::string> warnings() const override { return feed_.warnings(); }

 private:
  std::unique_ptr<FrameSource> source_;
  LiveFeed feed_;
};

}  // namespace

PYBIND11_MODULE(_cameras, module) {
  module.doc() = "The compiled part of limber that drives cameras. Use it through the package.";
  py::module_::import("limber._core");
  module.def("list_cameras", [] {
    py::dict found;
    for (const CameraKind& kind : without_gil(list_cameras)) {
      for (const auto& [name, description] : kind.devices) {
        found[py::str(name)] = description;
      }
    }
    return found;
  });
  module.def(
      "open_live", [](const std::string& name, const RecordingOptions& options, int width, int height) {
        return without_gil([&]() -> std::unique_ptr<FrameSource> {
          return std::make_unique<OwnFeed>(names_camera(name) ? open_camera(name, options, {width, height})
                                                              : open_recording(name, options));
        });
      });
}

}  // namespace limber::python
