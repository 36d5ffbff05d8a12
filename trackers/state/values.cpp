#include "trackers/state/values.hpp"

#include "physics/properties.hpp"
#include "shapes/geometry.hpp"

namespace limber {
namespace {

/// For one that a user gave, which may be anything.
void keep_any_mesh(const Archive& archive, Mesh& mesh) {
  archive.keep("vertices", mesh.vertices);
  archive.keep("segments", mesh.segments);
  archive.keep("triangles", mesh.triangles);
  archive.keep("tetrahedra", mesh.tetrahedra);
  archive.keep("radius", mesh.radius_m);
}

void keep_optional_material(const Archive& archive, std::optional<Material>& material) {
  if (archive.kept("has_material", material.has_value())) {
    keep_material(archive / "material", material ? *material : material.emplace());
  }
}

void keep_shape(const Archive& archive, Mesh& mesh) {
  keep_any_mesh(archive, mesh);
}

void keep_shape(const Archive& archive, LearnedShape& shape) {
  const auto keep_matrix = [](const Archive& part, auto& matrix) { part.keep("values", matrix); };
  archive.keep("dimensions", shape.dimensions);
  keep_any_mesh(archive / "mean", shape.mean);
  archive.keep("modes", shape.modes);
  archive.keep("residual", shape.residual);
  archive.list("outlines", shape.outlines, keep_matrix);
  archive.list("looks", shape.looks, keep_matrix);
}

void keep_shape(const Archive& archive, Template& shape) {
  archive.list("parameters", shape.parameters, [](const Archive& part, Parameter& parameter) {
    part.keep("name", parameter.name);
    part.keep("value", parameter.value);
    part.keep("spread", parameter.spread);
  });
  archive.list("parts", shape.parts, [](const Archive& part, TemplatePart& figure) {
    part.choice("form", figure.form, static_cast<int>(TemplatePart::Form::spline) + 1);
    part.list("numbers", figure.numbers,
              [](const Archive& each, std::string& sum) { each.keep("sum", sum); });
    part.choice("seeks", figure.seeks, static_cast<int>(TemplatePart::Feature::peak) + 1);
    part.keep("is_outline", figure.is_outline);
    part.keep("is_behind", figure.is_behind);
  });
}

void keep_shape(const Archive& /*archive*/, std::monostate& /*none*/) {}
void keep_shape(const Archive& /*archive*/, std::shared_ptr<const ParametricShape>& /*own*/) {}

void keep_any_shape(const Archive& archive, Shape& shape) {
  const std::array<Shape, std::variant_size_v<Shape>> blanks{
      std::monostate(), Mesh(), LearnedShape(), Template(), std::shared_ptr<const ParametricShape>()};
  std::size_t kind = shape.index();
  archive.choice("kind", kind, blanks.size());
  if (archive.is_read()) {
    shape = blanks.at(kind);
  }
  std::visit([&](auto& given) { keep_shape(archive, given); }, shape);
}

/// As x, y, z and the number of those that count.
void keep_queries(const Archive& archive, std::vector<Query>& queries) {
  std::vector<Eigen::Vector4d> rows;
  for (const Query& query : queries) {
    Eigen::Vector4d& row = rows.emplace_back(0, 0, 0, query.index() + 2);
    std::visit([&](const auto& place) { std::copy(place.begin(), place.end(), row.begin()); }, query);
  }
  archive.keep("points", rows);
  for (std::size_t index = queries.size(); index < rows.size(); ++index) {
    const Eigen::Vector4d& row = rows[index];
    queries.push_back(row[3] == 2 ? Query(Eigen::Vector2d(row.head<2>()))
                                  : Query(Eigen::Vector3d(row.head<3>())));
  }
}

void keep_points(const Archive& archive, std::vector<TrackedPoint>& points) {
  archive.column("ids", points, &TrackedPoint::id);
  archive.column("positions", points, &TrackedPoint::position);
  archive.column("pixels", points, &TrackedPoint::pixel);
  archive.column("visible", points, &TrackedPoint::visible);
  std::vector<double> uncertainties(points.size());
  std::ranges::transform(points, uncertainties.begin(), &TrackedPoint::uncertainty);
  archive.hint("uncertainties", uncertainties);
  std::vector<Eigen::Matrix2d> strains;
  for (std::size_t index = 0; TrackedPoint & point : points) {
    point.uncertainty = uncertainties[index++];
    if (point.strain) {
      strains.push_back(*point.strain);
    }
  }
  archive.keep("strains", strains);
  for (std::size_t index = 0; archive.is_read() && index < std::min(strains.size(), points.size()); ++index) {
    points[index].strain = strains[index];
  }
}

void keep_mask(const Archive& archive, Mask& mask) {
  archive.keep("box", mask.box);
  archive.keep("pixels", mask.pixels);
  const cv::Rect& box = mask.box;
  archive.require(box.empty()
                      ? mask.pixels.empty()
                      : box.size() == mask.pixels.size() && box.x >= 0 && box.y >= 0 &&
                            box.x <= mask.frame.width - box.width && box.y <= mask.frame.height - box.height,
                  "box");
}

}  // namespace

void keep_mesh(const Archive& archive, Mesh& mesh) {
  keep_any_mesh(archive, mesh);
  archive.require(is_whole(mesh), "vertices");
}

void keep_material(const Archive& archive, Material& material) {
  archive.keep("object", material.object);
  archive.keep("physics", material.physics);
  for (const Property& property : properties()) {
    // One that has no meaning for this kind of object still has a value.
    archive.hint(*std::ranges::find_if(property.names, [](auto name) { return !name.empty(); }),
                 material.*property.value);
  }
  archive.column("region_places", material.regions, &StiffRegion::place);
  archive.column("region_factors", material.regions, &StiffRegion::factor);
}

void keep_grippers(const Archive& archive, std::vector<Gripper>& grippers) {
  archive.list("grippers", grippers, [](const Archive& part, Gripper& gripper) {
    part.keep("id", gripper.id);
    part.keep("position", gripper.position);
    part.as_given().keep("orientation", gripper.orientation);
  });
}

void keep_frame(const Archive& archive, Frame& frame) {
  constexpr int most_cameras = 256;
  archive.keep("color", frame.color);
  archive.keep("depth", frame.depth);
  archive.keep("mask", frame.mask);
  archive.keep("ignored", frame.ignored);
  archive.keep("depth_counts_per_m", frame.depth_counts_per_m);
  keep_camera(archive / "camera", frame.camera);
  archive.keep("pose", frame.pose);
  archive.keep("time_s", frame.time_s);
  keep_grippers(archive, frame.grippers);
  std::size_t others = frame.others.size();
  archive.choice("other_cameras", others, most_cameras);
  frame.others.resize(others);
}

Frame kept_part_of(Frame frame) {
  for (cv::Mat* const image : {&frame.color, &frame.depth, &frame.mask, &frame.ignored}) {
    *image = image->clone();
  }
  frame.others.assign(frame.others.size(), Frame());
  return frame;
}

void keep_options(const Archive& archive, TrackerOptions& options) {
  archive.keep("object", options.object);
  archive.keep("model", options.model);
  archive.keep("physics", options.physics);
  keep_queries(archive, options.points);
  keep_any_shape(archive / "shape", options.shape);
  archive.keep("down", options.down);
  archive.keep("length_m", options.length_m);
  archive.keep("pixel_size_m", options.pixel_size_m);
  archive.keep("grows", options.grows);
  archive.keep("particles", options.particles);
  keep_optional_material(archive, options.material);
  archive.keep("learns_material", options.learns_material);
}

void keep_result(const Archive& archive, Result& result) {
  archive.keep("label", result.label);
  archive.keep("parent", result.parent);
  archive.as_given().keep("time_s", result.time_s);
  archive.choice("status", result.status, static_cast<int>(Status::lost) + 1);
  archive.keep("confidence", result.confidence);
  keep_mesh(archive / "mesh", result.mesh);
  archive.keep("vertex_visible", result.vertex_visible);
  archive.require(std::ssize(result.vertex_visible) == result.mesh.vertices.cols(), "vertex_visible");
  keep_points(archive / "points", result.points);
  keep_mask(archive / "mask", result.mask);
  for (Measure& measure : result.measures) {
    (archive / "measures").as_given().hint(measure.name, measure.value);
  }
  archive.list("parameters", result.parameters, [](const Archive& part, NamedValue& parameter) {
    part.keep("name", parameter.name);
    part.keep("value", parameter.value);
  });
  keep_optional_material(archive, result.material);
  archive.keep("strain", result.strain.strain);
  archive.keep("stress", result.strain.stress);
  const Eigen::Index strained = result.material ? result.mesh.vertices.cols() : 0;
  archive.require(result.strain.strain.size() == strained && result.strain.stress.size() == strained,
                  "strain");
}

}  // namespace limber
