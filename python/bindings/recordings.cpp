#include <limber/vision/mask_io.hpp>

#include "python/bindings/parts.hpp"
#include "vision/recordings/recording_source.hpp"

namespace limber::python {

// clang-format off
template <> inline constexpr auto record<RecordingOptions> = described(nullptr,
    member("camera", &RecordingOptions::camera), member("depth_scale", &RecordingOptions::depth_counts_per_m),
    member("fps", &RecordingOptions::fps), member("with_depth", &RecordingOptions::with_depth),
    member("not_a_frame", &RecordingOptions::not_a_frame), member("color_topic", &RecordingOptions::color_topic),
    member("depth_topic", &RecordingOptions::depth_topic), member("pose", &RecordingOptions::pose),
    member("world", &RecordingOptions::world), member("start", &RecordingOptions::start),
    member("end", &RecordingOptions::end), member("channel", &RecordingOptions::channel),
    member("with_planes", &RecordingOptions::with_planes), member("slice_spacing_px", &RecordingOptions::slice_spacing_px));
// clang-format on

namespace {

void bind_undistortion(py::module_& module) {
  py::class_<Undistortion>(module, "Undistortion", py::is_final())
      .def("of_mask",
           [](const Undistortion& lens, py::handle mask) {
             Input input;
             const cv::Mat drawn = input.image(mask, Role::mask, "mask");
             return computed([&] { return lens.of_mask(drawn); });
           })
      .def("of_pixels",
           [](const Undistortion& lens, py::handle drawn) {
             auto pixels = from_python<Eigen::Matrix2Xd>(drawn, "pixels");
             for (int point = 0; point < pixels.cols(); ++point) {
               pixels.col(point) = lens.of_pixel(pixels.col(point));
             }
             return to_python(std::move(pixels));
           })
      .def(py::pickle(
          [](const Undistortion& lens) {
            return py::make_tuple(
                lens.stored_size.width, lens.stored_size.height, lens.sources.rows,
                py::bytes(lens.sources.ptr<char>(), lens.sources.total() * sizeof(cv::Vec2f)));
          },
          [](const py::tuple& state) {
            const auto bytes = state[3].cast<std::string>();
            std::vector<cv::Vec2f> sources(bytes.size() / sizeof(cv::Vec2f));
            std::copy_n(bytes.data(), sources.size() * sizeof(cv::Vec2f),
                        reinterpret_cast<char*>(sources.data()));
            return Undistortion{
                {state[0].cast<int>(), state[1].cast<int>()},
                sources.empty() ? cv::Mat() : cv::Mat(sources, true).reshape(2, state[2].cast<int>())};
          }));
}

void bind_source(py::module_& module) {
  py::class_<RecordingOptions>(module, "RecordingOptions", py::is_final())
      .def(py::init([](py::handle options) { return from_python<RecordingOptions>(options, ""); }));
  py::class_<FrameSource>(module, "Source", py::is_final())
      .def("next", [](FrameSource& source) { return computed([&] { return source.next(); }); })
      .def("frame_count", [](const FrameSource& source) { return to_python(source.frame_count()); })
      .def("fps", &FrameSource::fps)
      .def("warnings", [](const FrameSource& source) { return to_python(source.warnings()); })
      .def("time_source", &FrameSource::time_source)
      .def("undistortion", [](const FrameSource& source) {
        const auto* const stream = dynamic_cast<const recordings::RecordingSource*>(&source);
        return stream != nullptr ? stream->undistortion() : Undistortion();
      });
  module.def("open_recording", [](py::handle path, const RecordingOptions& options) {
    return without_gil([&, file = path_of(path)] { return open_recording(file, options); });
  });
}

}  // namespace

void bind_recordings(py::module_& module) {
  bind_undistortion(module);
  bind_source(module);
  py::class_<RecordingWriter>(module, "Writer", py::is_final())
      .def(py::init([](py::handle folder, bool is_raw) {
        return RecordingWriter(path_of(folder),
                               is_raw ? RecordingWriter::Form::raw : RecordingWriter::Form::compact);
      }))
      .def("write", [](RecordingWriter& writer, py::handle frame) {
        Input input;
        without_gil([&, given = input.get<Frame>(frame, "frame")] { writer.write(given); });
      });
  module.def("read_mask", [](py::handle path) {
    return computed([file = path_of(path)] { return cv::Mat(read_mask(file)); });
  });
  module.def("write_mask", [](py::handle path, py::handle mask) {
    Input input;
    without_gil(
        [file = path_of(path), image = input.image(mask, Role::mask, "mask")] { write_mask(file, image); });
  });
}

}  // namespace limber::python
