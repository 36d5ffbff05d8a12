#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <limber/trackers/cloud_fit.hpp>
#include <limber/trackers/learning.hpp>
#include <limber/trackers/segment.hpp>
#include <limber/trackers/shape_files.hpp>
#include <limber/trackers/warp.hpp>

#include "python/bindings/parts.hpp"
#include "trackers/models/given_shape.hpp"

namespace limber::python {

// clang-format off
template <> inline constexpr std::array words<SegmentModel>{"levelset", "snake", "simplex"};
template <> inline constexpr std::array words<SegmentForce>{"region", "edge", "flow"};
template <> inline constexpr auto record<SegmentOptions> = described(nullptr,
    member("model", &SegmentOptions::model), member("force", &SegmentOptions::force),
    member("balloon", &SegmentOptions::balloon), member("smoothness_px", &SegmentOptions::smoothness_px),
    member("blur_px", &SegmentOptions::blur_px), member("slice_spacing_px", &SegmentOptions::slice_spacing_px),
    member("pixel_size_m", &SegmentOptions::pixel_size_m));
template <> inline constexpr auto record<CloudFitOptions> = described(nullptr,
    member("finds_pose", &CloudFitOptions::finds_pose), member("stiffness", &CloudFitOptions::stiffness));
// clang-format on

namespace {

py::object shape_in(py::handle path) {
  Shape shape = without_gil([file = path_of(path)] { return read_shape(file); });
  if (auto* const mesh = std::get_if<Mesh>(&shape)) {
    return Output::write(*mesh);
  }
  auto* const learned = std::get_if<LearnedShape>(&shape);
  return learned != nullptr ? Output::write(*learned) : Output::write(std::get<Template>(shape));
}

void write_grid(py::handle path, py::handle given, py::handle visible, const py::dict& fields) {
  const auto mesh = from_python<Mesh>(given, "mesh");
  const auto for_each_vertex = [&](py::handle values, const std::string& name) {
    std::array<py::ssize_t, 1> shape{mesh.vertices.cols()};
    return Input::numbers(values, shape, name);
  };
  const std::vector<double> flags =
      visible.is_none() ? std::vector(mesh.vertices.cols(), 1.0) : for_each_vertex(visible, "visible");
  std::map<std::string, Eigen::VectorXd> columns;
  for (const auto& [key, values] : fields) {
    const auto name = from_python<std::string>(key, "a field's name");
    columns[name] = Eigen::VectorXd::Map(for_each_vertex(values, name).data(), mesh.vertices.cols());
  }
  without_gil([&, file = path_of(path)] { write_vtu(file, mesh, {flags.begin(), flags.end()}, columns); });
}

/// Asks for an image only when it is needed, so that they need not all be in memory.
std::function<cv::Mat()> image_on_demand(py::handle images, std::size_t place, Role role, py::handle order,
                                         const std::string& name) {
  if (images.is_none()) {
    return {};
  }
  return [=] {
    check_signals();
    const py::gil_scoped_acquire gil;
    Input input;
    return Input::in_bgr(input.image(py::object(images[py::int_(place)]), role, name), order).clone();
  };
}

py::object learned_from(std::size_t count, py::handle meshes, py::handle masks, py::handle pictures,
                        py::handle order) {
  std::vector<ShapeExample> examples;
  for (std::size_t place = 0; place < count; ++place) {
    const std::string name = "example " + std::to_string(place);
    examples.push_back({name, meshes.is_none() ? Mesh() : from_python<Mesh>(meshes[py::int_(place)], name),
                        image_on_demand(masks, place, Role::mask, order, "the mask of " + name),
                        image_on_demand(pictures, place, Role::picture, order, "the picture of " + name)});
  }
  return computed([&] { return learn_shape(examples); });
}

SegmentStart segment_start(Input& input, const py::dict& start) {
  if (!start["mask"].is_none()) {
    return input.images(start["mask"], Role::mask, "mask");
  }
  if (!start["box"].is_none()) {
    const auto slices = input.get<std::vector<int>>(start["slices"], "slices");
    return StartBox{input.get<cv::Rect>(start["box"], "box"), {slices.at(0), slices.at(1)}};
  }
  const auto circle = input.get<Eigen::Vector3d>(start["circle"], "circle");
  return StartCircle{
      {circle.x(), circle.y()}, circle.z(), input.get<std::optional<double>>(start["slice"], "slice")};
}

py::tuple segmented(py::handle images, const py::dict& options) {
  Input input;
  Segmentation found = without_gil(
      [slices = input.images(images, Role::any, "the image"), from = segment_start(input, options),
       how = input.get<SegmentOptions>(options, "")] { return segment(slices, from, how); });
  return py::make_tuple(Output::write(found.masks), Output::write(found.mesh), Output::write(found.measures),
                        found.settled);
}

py::tuple fitted_to_cloud(py::handle shape, py::handle cloud, py::handle options) {
  CloudFit fit = without_gil(
      [mesh = from_python<Mesh>(shape, "shape"), points = from_python<Points>(cloud, "cloud"),
       how = from_python<CloudFitOptions>(options, "")] { return fit_to_cloud(mesh, points, how); });
  const py::cpp_function warp([carry = std::move(fit.warp)](py::handle given) {
    return computed([&, points = from_python<Points>(given, "points")] { return carry(points); });
  });
  return py::make_tuple(Output::write(fit.mesh), Output::write(fit.gaps_m), warp);
}

}  // namespace

void bind_shapes(py::module_& module) {
  module.def("read_mesh",
             [](py::handle path) { return computed([file = path_of(path)] { return read_mesh(file); }); });
  module.def("write_vtu", write_grid);
  module.def("read_shape", shape_in);
  module.def("write_shape", [](py::handle path, py::handle shape) {
    const auto learned = from_python<LearnedShape>(shape, "shape");
    tracking::check_learned(learned, learned.dimensions);
    without_gil([&, file = path_of(path)] { write_shape(file, learned); });
  });
  module.def("learn_shape", learned_from);
  module.def("fit_shape", [](py::handle picture, py::handle order, py::handle shape, py::handle box) {
    Input input;
    return computed([image = Input::in_bgr(input.image(picture, Role::picture, "picture"), order),
                     model = input.get<Shape>(shape, "shape"),
                     around = input.get<cv::Rect>(box, "box")] { return fit_shape(image, model, around); });
  });
  module.def("fit_to_cloud", fitted_to_cloud);
  module.def("segment", segmented);
  module.def("warp_picture", [](py::handle picture, py::handle before, py::handle after) {
    Input input;
    return computed([image = input.image(picture, Role::any, "picture"),
                     from = input.get<Mesh>(before, "before"),
                     to = input.get<Points>(after, "after")] { return warp_picture(image, from, to); });
  });
  module.def("warp_volume", [](py::handle stack, py::handle before, py::handle after) {
    Input input;
    return computed([slices = input.images(stack, Role::any, "stack"),
                     from = input.get<Mesh>(before, "before"),
                     to = input.get<Points>(after, "after")] { return warp_volume(slices, from, to); });
  });
}

}  // namespace limber::python
