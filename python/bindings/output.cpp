#include "python/bindings/output.hpp"

#include <opencv2/core.hpp>

#include "io/results/field_quantities.hpp"
#include "trackers/results/labels.hpp"

namespace limber::python {

py::object Output::made(py::handle record_class, const py::dict& fields) {
  return checked(PyObject_VectorcallDict(record_class.ptr(), nullptr, 0, fields.ptr()));
}

py::object Output::write(std::string_view text) {
  // A message may quote a file's name or its content, in any encoding.
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

py::object Output::write(cv::Mat& image) {
  if (image.empty()) {
    return py::none();
  }
  const bool is_own = image.isContinuous() && image.u != nullptr && image.u->refcount == 1;
  const auto kept = std::make_shared<cv::Mat>(is_own ? std::move(image) : image.clone());
  const Numbers pixels{kept, kept->data, std::string_view("BbHhifd").at(kept->depth()), kept->elemSize1()};
  return kept->channels() == 1 ? array_on(pixels, {kept->rows, kept->cols})
                               : array_on(pixels, {kept->rows, kept->cols, kept->channels()});
}

py::object Output::write(std::vector<int>& values) {
  return array_of<int>(values, {std::ssize(values)});
}

py::object Output::write(std::vector<bool>& flags) {
  std::vector<std::uint8_t> bytes(flags.begin(), flags.end());
  return array_of<bool>(bytes, {std::ssize(flags)});
}

py::object Output::write(std::vector<Measure>& measures) {
  py::dict dict;
  for (const auto& [name, value] : measures) {
    dict[write(name)] = value;
  }
  return dict;
}

py::object Output::write(Eigen::Quaterniond& orientation) {
  return to_python(orientation.coeffs());
}

py::object Output::write(Eigen::Isometry3d& pose) {
  std::array<double, 16> rows{};
  Eigen::Matrix4d::Map(rows.data()) = pose.matrix().transpose();
  return array_of<double>(rows, {4, 4});
}

py::object Output::write(Frame& frame) {
  py::dict fields;
  if (auto& [channels, channel, slices, spacing_px, pixel_size_m] = frame.planes;
      !channels.empty() || pixel_size_m) {
    py::list images;
    std::ranges::for_each(channels, [&](cv::Mat& image) { images.append(write(image)); });
    fields["planes"] = from_package("Planes").attr("_of_stacked")(images, slices, channel, spacing_px,
                                                                  to_python(pixel_size_m));
  }
  fields["color"] = write(frame.color);
  fields["depth"] = write(frame.depth);
  fields["camera"] = frame.camera.fx > 0 ? write(frame.camera) : py::none();
  fields["time_s"] = frame.time_s;
  fields["depth_scale"] = frame.depth_counts_per_m;
  fields["pose"] = frame.pose.matrix().isIdentity(0) ? py::none() : write(frame.pose);
  fields["index"] = frame.index;
  fields["_undistortion"] = frame.undistortion.sources.empty() ? py::none() : py::cast(frame.undistortion);
  return made(class_of<Frame>(), fields);
}

py::dict Output::quantities_of(const std::vector<FieldSample>& samples, std::optional<double> pixel_size_m,
                               std::initializer_list<py::ssize_t> shape) {
  std::vector<io::QuantityValues> all(samples.size());
  std::ranges::transform(samples, all.begin(), io::quantities_of);
  py::dict arrays;
  for (std::size_t place = 0; const auto& [name, is_length] : io::quantities) {
    std::vector<float> values(all.size());
    std::ranges::transform(all, values.begin(),
                           [&](const io::QuantityValues& each) { return each.at(place); });
    const py::object array = array_of<float>(values, shape);
    arrays[write(name)] = array;
    if (is_length && pixel_size_m) {
      arrays[write(std::string(name) + "_m")] = array * py::float_(*pixel_size_m);
    }
    ++place;
  }
  std::vector<int> states(samples.size());
  std::ranges::transform(samples, states.begin(),
                         [](const FieldSample& each) { return static_cast<int>(each.state); });
  py::list names;
  for (int state = 0; state <= static_cast<int>(FieldSample::State::crack); ++state) {
    names.append(write(to_string(static_cast<FieldSample::State>(state))));
  }
  arrays["state"] = py::module_::import("numpy").attr("take")(names, array_of<int>(states, shape));
  return arrays;
}

py::dict Output::grid_of(const Field& field) {
  py::dict arrays = quantities_of(field.samples, field.pixel_size_m, {field.rows, field.columns});
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<double> places(field.samples.size());
    for (int index = 0; double& place : places) {
      const int steps = axis == 0 ? index % field.columns : index / field.columns;
      place = field.origin[axis] + field.spacing_px * steps;
      ++index;
    }
    arrays[axis == 0 ? "first_u" : "first_v"] = array_of<double>(places, {field.rows, field.columns});
  }
  return arrays;
}

py::object Output::write(Result& result) {
  const py::ssize_t count = std::ssize(result.points);
  Points positions(3, count);
  Eigen::Matrix2Xd pixels(2, count);
  std::vector<std::uint8_t> visible;
  Eigen::VectorXd uncertainty(count);
  std::vector<int> ids;
  std::vector<double> strains;
  std::vector<double> covariances;
  std::vector<FieldSample> samples;
  for (const TrackedPoint& point : result.points) {
    positions.col(std::ssize(ids)) = point.position;
    pixels.col(std::ssize(ids)) = point.pixel;
    uncertainty[std::ssize(ids)] = point.uncertainty;
    visible.push_back(static_cast<std::uint8_t>(point.visible));
    ids.push_back(point.id);
    covariances.insert(covariances.end(), point.covariance.data(), point.covariance.data() + 9);
    if (result.field) {
      samples.push_back(point.sample.value_or(FieldSample{FieldSample::State::unmatched}));
    }
    if (point.strain) {
      strains.insert(strains.end(), point.strain->data(), point.strain->data() + 4);
    }
  }
  std::vector<Measure> parameters;
  parameters.reserve(result.parameters.size());
  for (const auto& [name, value] : result.parameters) {
    parameters.push_back({name, value});
  }
  const auto& [size, box, inside] = result.mask;
  const auto cutout = std::make_shared<cv::Mat>();
  if (!inside.empty()) {
    cv::min(inside, 1, *cutout);
  }

  py::dict fields;
  fields["time_s"] = result.time_s;
  fields["label"] = result.label;
  fields["parent"] = result.parent;
  fields["status"] = write(to_string(result.status));
  fields["confidence"] = result.confidence;
  fields["ids"] = write(ids);
  fields["positions"] = write(positions);
  fields["pixels"] = write(pixels);
  fields["visible"] = array_of<bool>(visible, {count});
  fields["uncertainty"] = write(uncertainty);
  fields["covariance"] = array_of<double>(covariances, {count, 3, 3});
  fields["has_depth"] = !result.mesh.vertices.row(2).isZero(0);
  fields["mesh"] = write(result.mesh);
  fields["vertex_visible"] = write(result.vertex_visible);
  fields["size"] = py::make_tuple(size.width, size.height);
  fields["box"] = py::make_tuple(box.x, box.y, inside.cols, inside.rows);
  fields["mask_in_box"] = array_on({cutout, cutout->data, '?', 1}, {inside.rows, inside.cols});
  if (!result.slices.empty()) {
    const auto volume = std::make_shared<cv::Mat>();
    for (const Mask& slice : result.slices) {
      volume->push_back(cv::Mat(tracking::pixels_in(slice, box) & 1));
    }
    fields["volume_in_box"] =
        array_on({volume, volume->data, '?', 1}, {std::ssize(result.slices), box.height, box.width});
  }
  fields["measures"] = write(result.measures);
  fields["parameters"] = write(parameters);
  fields["timings"] = write(result.timings);
  fields["material"] = write(result.material);
  fields["strain"] = result.strain.strain.size() > 0 ? write(result.strain) : py::none();
  const bool has_strains = count > 0 && std::ssize(strains) == 4 * count;
  fields["point_strain"] = has_strains ? array_of<double>(strains, {count, 2, 2}) : py::none();
  py::list crossings;
  for (const auto& [pixel, over, under, sign] : result.crossings) {
    crossings.append(py::dict(py::arg("u") = pixel.x(), py::arg("v") = pixel.y(), py::arg("over") = over,
                              py::arg("under") = under, py::arg("sign") = sign));
  }
  fields["crossings"] = crossings;
  fields["junctions"] = write(result.junctions).attr("tolist")();
  if (result.field) {
    fields["field"] = grid_of(*result.field);
    fields["point_field"] = quantities_of(samples, result.field->pixel_size_m, {count});
    fields["pixel_size_m"] = to_python(result.field->pixel_size_m);
  }
  return made(class_of<Result>(), fields);
}

}  // namespace limber::python
