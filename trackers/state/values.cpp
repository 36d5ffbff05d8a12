#include "trackers/state/values.hpp"

#include "core/numbers.hpp"
#include "physics/properties.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"

namespace limber::tracking {
namespace {

/// For one that a user gave, which may be anything.
void serialise_any_mesh(const Archive& archive, Mesh& mesh) {
  archive.serialise("vertices", mesh.vertices);
  archive.serialise("segments", mesh.segments);
  archive.serialise("triangles", mesh.triangles);
  archive.serialise("tetrahedra", mesh.tetrahedra);
  archive.serialise("radius", mesh.radius_m);
}

void serialise_optional_material(const Archive& archive, std::optional<Material>& material) {
  if (archive.kept("has_material", material.has_value())) {
    serialise_material(archive / "material", material ? *material : material.emplace());
  }
}

void serialise_shape(const Archive& archive, Mesh& mesh) {
  serialise_any_mesh(archive, mesh);
}

void serialise_shape(const Archive& archive, LearnedShape& shape) {
  const auto keep_matrix = [](const Archive& part, auto& matrix) { part.serialise("values", matrix); };
  archive.serialise("dimensions", shape.dimensions);
  serialise_any_mesh(archive / "mean", shape.mean);
  archive.serialise("modes", shape.modes);
  archive.serialise("residual", shape.residual);
  archive.list("outlines", shape.outlines, keep_matrix);
  archive.list("looks", shape.looks, keep_matrix);
}

void serialise_shape(const Archive& archive, Template& shape) {
  archive.list("parameters", shape.parameters, [](const Archive& part, Parameter& parameter) {
    part.serialise("name", parameter.name);
    part.serialise("value", parameter.value);
    part.serialise("spread", parameter.spread);
  });
  archive.list("parts", shape.parts, [](const Archive& part, TemplatePart& figure) {
    part.choice("form", figure.form, static_cast<int>(TemplatePart::Form::spline) + 1);
    part.list("numbers", figure.numbers,
              [](const Archive& each, std::string& sum) { each.serialise("sum", sum); });
    part.choice("seeks", figure.seeks, static_cast<int>(TemplatePart::Feature::peak) + 1);
    part.serialise("is_outline", figure.is_outline);
    part.serialise("is_behind", figure.is_behind);
  });
}

void serialise_shape(const Archive& /*archive*/, std::monostate& /*none*/) {}
void serialise_shape(const Archive& /*archive*/, std::shared_ptr<const ParametricShape>& /*own*/) {}

void serialise_any_shape(const Archive& archive, Shape& shape) {
  const std::array<Shape, std::variant_size_v<Shape>> blanks{
      std::monostate(), Mesh(), LearnedShape(), Template(), std::shared_ptr<const ParametricShape>()};
  std::size_t kind = shape.index();
  archive.choice("kind", kind, blanks.size());
  if (archive.is_read()) {
    shape = blanks.at(kind);
  }
  std::visit([&](auto& given) { serialise_shape(archive, given); }, shape);
}

/// As x, y, z and the number of those that count.
void serialise_queries(const Archive& archive, std::vector<Query>& queries) {
  std::vector<Eigen::Vector4d> rows;
  for (const Query& query : queries) {
    Eigen::Vector4d& row = rows.emplace_back(0, 0, 0, query.index() + 2);
    std::visit([&](const auto& place) { std::copy(place.begin(), place.end(), row.begin()); }, query);
  }
  archive.serialise("points", rows);
  for (std::size_t index = queries.size(); index < rows.size(); ++index) {
    const Eigen::Vector4d& row = rows[index];
    queries.push_back(row[3] == 2 ? Query(Eigen::Vector2d(row.head<2>()))
                                  : Query(Eigen::Vector3d(row.head<3>())));
  }
}

void serialise_points(const Archive& archive, std::vector<TrackedPoint>& points) {
  archive.column("ids", points, &TrackedPoint::id);
  archive.column("positions", points, &TrackedPoint::position);
  archive.column("pixels", points, &TrackedPoint::pixel);
  archive.column("visible", points, &TrackedPoint::visible);
  std::vector<double> uncertainties(points.size());
  std::ranges::transform(points, uncertainties.begin(), &TrackedPoint::uncertainty);
  archive.hint("uncertainties", uncertainties);
  std::vector<Eigen::Matrix3d> covariances(points.size());
  for (std::size_t index = 0; index < points.size(); ++index) {
    // A state without covariances has the same uncertainty along each axis that its points have.
    const Eigen::Vector3d axes(1, 1, points[index].position.z() == 0 ? 0 : 1);
    covariances[index] =
        archive.is_read() ? Eigen::Matrix3d((square(uncertainties[index]) / axes.sum() * axes).asDiagonal())
                          : points[index].covariance;
  }
  archive.hint("covariances", covariances);
  std::vector<Eigen::Matrix2d> strains;
  for (std::size_t index = 0; TrackedPoint & point : points) {
    point.covariance = covariances[index];
    point.uncertainty = uncertainties[index++];
    if (point.strain) {
      strains.push_back(*point.strain);
    }
  }
  archive.serialise("strains", strains);
  for (std::size_t index = 0; archive.is_read() && index < std::min(strains.size(), points.size()); ++index) {
    points[index].strain = strains[index];
  }
}

void serialise_crossings(const Archive& archive, std::vector<Crossing>& crossings) {
  using Rows = std::vector<Eigen::Vector<double, 5>>;
  std::optional rows = Rows();
  for (const auto& [pixel, over, under, sign] : crossings) {
    rows->emplace_back(pixel.x(), pixel.y(), over, under, sign);
  }
  archive.serialise("crossings", rows);
  if (archive.is_read()) {
    crossings.clear();
    for (const auto& row : rows.value_or(Rows())) {
      crossings.push_back({row.head<2>(), row[2], row[3], row[4] < 0 ? -1 : 1});
    }
  }
}

void serialise_mask(const Archive& archive, Mask& mask) {
  archive.serialise("box", mask.box);
  archive.serialise("pixels", mask.pixels);
  const cv::Rect& box = mask.box;
  archive.require(box.empty()
                      ? mask.pixels.empty()
                      : box.size() == mask.pixels.size() && box.x >= 0 && box.y >= 0 &&
                            box.x <= mask.frame.width - box.width && box.y <= mask.frame.height - box.height,
                  "box");
}

void serialise_planes(const Archive& archive, Planes& planes) {
  archive.list("channels", planes.channels,
               [](const Archive& part, cv::Mat& image) { part.serialise("image", image); });
  archive.serialise("channel", planes.channel);
  archive.serialise("slices", planes.slices);
  archive.serialise("slice_spacing_px", planes.slice_spacing_px);
}

void serialise_pairs(const Archive& archive, std::string_view name, std::map<int, int>& pairs) {
  std::optional rows = std::vector<std::array<int, 2>>();
  for (const auto& [key, value] : pairs) {
    rows->push_back({key, value});
  }
  archive.serialise(name, rows);
  for (std::size_t row = 0; rows && row < rows->size(); ++row) {
    pairs.emplace((*rows)[row][0], (*rows)[row][1]);
  }
}

}  // namespace

void serialise_mesh(const Archive& archive, Mesh& mesh) {
  serialise_any_mesh(archive, mesh);
  archive.require(shapes::is_whole(mesh), "vertices");
}

void serialise_material(const Archive& archive, Material& material) {
  archive.serialise("object", material.object);
  archive.serialise("physics", material.physics);
  for (const physics::Property& property : physics::properties()) {
    // One that has no meaning for this kind of object still has a value.
    archive.hint(*std::ranges::find_if(property.names, [](auto name) { return !name.empty(); }),
                 material.*property.value);
  }
  archive.column("region_places", material.regions, &StiffRegion::place);
  archive.column("region_factors", material.regions, &StiffRegion::factor);
}

void serialise_grippers(const Archive& archive, std::vector<Gripper>& grippers) {
  archive.list("grippers", grippers, [](const Archive& part, Gripper& gripper) {
    part.serialise("id", gripper.id);
    part.serialise("position", gripper.position);
    part.as_given().serialise("orientation", gripper.orientation);
  });
}

void serialise_frame(const Archive& archive, Frame& frame) {
  constexpr int most_cameras = 256;
  archive.serialise("color", frame.color);
  archive.serialise("depth", frame.depth);
  archive.serialise("mask", frame.mask);
  archive.serialise("ignored", frame.ignored);
  archive.serialise("depth_counts_per_m", frame.depth_counts_per_m);
  vision::serialise_camera(archive / "camera", frame.camera);
  archive.serialise("pose", frame.pose);
  archive.serialise("time_s", frame.time_s);
  serialise_grippers(archive, frame.grippers);
  std::size_t others = frame.others.size();
  archive.choice("other_cameras", others, most_cameras);
  frame.others.resize(others);
  bool has_planes = !frame.planes.channels.empty() || !frame.correction.empty();
  archive.hint("has_planes", has_planes);
  if (has_planes) {
    serialise_planes(archive / "planes", frame.planes);
    archive.serialise("correction", frame.correction);
  }
}

Frame kept_part_of(Frame frame) {
  for (cv::Mat* const image : {&frame.color, &frame.depth, &frame.mask, &frame.ignored, &frame.correction}) {
    *image = image->clone();
  }
  std::ranges::for_each(frame.planes.channels, [](cv::Mat& image) { image = image.clone(); });
  frame.others.assign(frame.others.size(), Frame());
  return frame;
}

void serialise_options(const Archive& archive, TrackerOptions& options) {
  archive.serialise("object", options.object);
  archive.serialise("model", options.model);
  archive.serialise("physics", options.physics);
  serialise_queries(archive, options.points);
  serialise_any_shape(archive / "shape", options.shape);
  archive.serialise("down", options.down);
  archive.serialise("length_m", options.length_m);
  archive.serialise("pixel_size_m", options.pixel_size_m);
  archive.serialise("grows", options.grows);
  archive.serialise("particles", options.particles);
  serialise_optional_material(archive, options.material);
  archive.serialise("learns_material", options.learns_material);
  archive.serialise("gauge_px", options.gauge_px);
  serialise_pairs(archive, "parents", options.edits.parents);
  serialise_pairs(archive, "joins", options.edits.joins);
}

void serialise_result(const Archive& archive, Result& result) {
  archive.serialise("label", result.label);
  archive.serialise("parent", result.parent);
  archive.as_given().serialise("time_s", result.time_s);
  archive.choice("status", result.status, static_cast<int>(Status::lost) + 1);
  archive.serialise("confidence", result.confidence);
  serialise_mesh(archive / "mesh", result.mesh);
  archive.serialise("vertex_visible", result.vertex_visible);
  archive.require(std::ssize(result.vertex_visible) == result.mesh.vertices.cols(), "vertex_visible");
  serialise_points(archive / "points", result.points);
  serialise_mask(archive / "mask", result.mask);
  for (Measure& measure : result.measures) {
    (archive / "measures").as_given().hint(measure.name, measure.value);
  }
  archive.list("parameters", result.parameters, [](const Archive& part, NamedValue& parameter) {
    part.serialise("name", parameter.name);
    part.serialise("value", parameter.value);
  });
  serialise_crossings(archive, result.crossings);
  if (result.mesh.radius_m > 0) {
    result.junctions = shapes::junctions_of(result.mesh.segments);
  }
  serialise_optional_material(archive, result.material);
  archive.serialise("strain", result.strain.strain);
  archive.serialise("stress", result.strain.stress);
  const Eigen::Index strained = result.material ? result.mesh.vertices.cols() : 0;
  archive.require(result.strain.strain.size() == strained && result.strain.stress.size() == strained,
                  "strain");
}

}  // namespace limber::tracking
