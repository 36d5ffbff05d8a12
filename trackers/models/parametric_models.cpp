#include "trackers/models/parametric_models.hpp"

#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/fitting.hpp"
#include "shapes/parametric/parametric_mapping.hpp"
#include "trackers/cues/continuity.hpp"
#include "trackers/cues/outline.hpp"
#include "trackers/cues/table.hpp"
#include "trackers/initialisation/completion.hpp"
#include "trackers/initialisation/rope.hpp"
#include "trackers/initialisation/solid.hpp"
#include "trackers/initialisation/surface.hpp"
#include "trackers/initialisation/tracing.hpp"
#include "trackers/models/depth_models.hpp"
#include "trackers/models/given_shape.hpp"

namespace limber::tracking {
namespace {

/// What is needed to describe an object, at the start or after a correction.
struct Describer {
  Describe describe;
  GivenShape given;
  Eigen::Affine3d to_loop;
  std::optional<Plane> table;
  double scale;

  Describer(Describe function, const Start& start, Elements elements)
      : describe(function),
        given(function == nullptr ? given_shape(start.options, elements) : GivenShape()),
        to_loop(start.to_loop),
        table(start.environment.table),
        scale(start.environment.scale) {}

  [[nodiscard]] Model model_for(Mesh seen, double surprise_m_per_s) const {
    seen.vertices = shapes::mapped(to_loop.inverse(), seen.vertices);
    const double size = shapes::diagonal_of(seen.vertices);
    Model model = model_of(
        describe != nullptr ? describe(seen) : shapes::place_on(given.shape, given.pose, seen, 0.01 * size),
        to_loop, scale * surprise_m_per_s);
    model.mesh.radius_m = seen.radius_m;
    if (table) {
      model.priors.push_back(std::make_unique<TableCue>(*table, scale));
    }
    // A description is only near what the frame shows, so it takes longer to come to rest there.
    model.settlings.resize(3);
    return model;
  }
};

Model described_outline(const Describer& describer, const vision::Observation& frame, const cv::Mat1b& mask) {
  constexpr int vertex_count = 144;
  Model model = describer.model_for(even_outline(mask, frame, vertex_count),
                                    6 * frame.pixel_size_m(image_plane_m) / usual_step_s);
  model.cues.push_back(std::make_unique<FlowCue>());
  model.cues.push_back(std::make_unique<BorderCue>());
  model.priors.push_back(std::make_unique<ContinuityCue>(0.5, 0.3, 1));
  model.rounds = 4;
  model.drag_s = model.coasting_s = 0.2;
  model.renew = [describer](const Mesh& /*rest*/, const View& view) {
    return is_corrected(view) ? unless_refused([&] {
      return described_outline(describer, view.frame(), view.frame().given_mask);
    })
                              : std::nullopt;
  };
  return model;
}

Model described_tube(const Describer& describer, const Mesh& line, double strain) {
  Model model = describer.model_for(line, 0.3);
  add_tube_cues(model);
  model.priors.push_back(std::make_unique<ContinuityCue>(0.2, 0.2, strain));
  model.rounds = 8;
  model.drag_s = model.coasting_s = 0.05;
  return model;
}

Model described_curve(const Describer& describer, const Mesh& line, bool grows) {
  Model model = described_tube(describer, line, grows ? 100 : 0.08);
  model.renew = [describer, grows](const Mesh& rest, const View& view) {
    const auto marked = corrected_line(view, rest, grows);
    return marked ? std::optional(described_curve(describer, *marked, grows)) : std::nullopt;
  };
  return model;
}

Model described_surface(const Describer& describer, const Mesh& surface, double strain) {
  Model model = describer.model_for(surface, 0.3);
  add_surface_cues(model);
  model.priors.push_back(std::make_unique<ContinuityCue>(0.4, 0.4, strain));
  model.rounds = 4;
  model.drag_s = model.coasting_s = 0.1;
  return model;
}

/// The surfaces under all the sizeable pieces of the mask, as one mesh.
Mesh pieces_under_mask(const vision::Observation& frame) {
  constexpr double vertex_count = 250;
  constexpr int fewest_vertices = 12;
  cv::Mat1i numbers;
  cv::Mat1i statistics;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(frame.object, numbers, statistics, centres);
  const double vertices_per_pixel = vertex_count / cv::countNonZero(frame.object);
  Mesh whole;
  for (int number = 1; number < count; ++number) {
    const int vertices = nearest_int(vertices_per_pixel * statistics(number, cv::CC_STAT_AREA));
    if (vertices < fewest_vertices) {
      continue;
    }
    const Mesh piece = surface_from_mask(frame, numbers == number, vertices);
    const auto first = static_cast<int>(whole.vertices.cols());
    whole.vertices.conservativeResize(3, first + piece.vertices.cols());
    whole.vertices.rightCols(piece.vertices.cols()) = piece.vertices;
    for (const auto& [a, b, c] : piece.triangles) {
      whole.triangles.push_back({first + a, first + b, first + c});
    }
  }
  if (whole.triangles.empty()) {
    throw InputError("the mask is all crumbs: paint the object as a few solid pieces");
  }
  return whole;
}

}  // namespace

Model model_of(const shapes::ShapeInstance& figure, const Eigen::Affine3d& to_loop, double surprise_m_per_s) {
  const shapes::ParametricMapping mapping(figure, to_loop);
  Model model;
  model.mesh = figure.mesh();
  model.mesh.vertices = shapes::mapped(to_loop, model.mesh.vertices);
  if (shapes::is_loop(model.mesh) && shapes::shoelace_area(shapes::loop_points(model.mesh)) < 0) {
    model.mesh.segments = shapes::reversed(model.mesh.segments);
  }
  model.steps_per_round = 1;

  physics::Body& body = model.body;
  body.rest.vertices = mapping.nodes_of(figure.values);
  body.mass_kg = Eigen::VectorXd::Constant(body.node_count(), 1 / square(surprise_m_per_s));
  const std::vector<Parameter> parameters = figure.shape->parameters();
  Eigen::VectorXd spreads(parameters.size());
  std::ranges::transform(parameters, spreads.data(), &Parameter::spread);
  const Points usual = mapping.nodes_of(shapes::ShapeInstance(figure.shape).values);
  const Points stiffness = mapping.nodes_of(spreads, 1).array().square().inverse();
  std::vector<physics::Spring> prior;
  for (int node = 0; node < body.node_count(); ++node) {
    prior.push_back({{{node, 1}}, usual.col(node), stiffness.col(node).asDiagonal()});
    body.couplings.push_back({0, node});
  }
  body.elasticity.add(physics::Springs(std::move(prior)));
  model.mapping = std::make_unique<shapes::ParametricMapping>(mapping);
  return model;
}

MakeModel outline_as(Describe describe) {
  return [=](const Start& start) {
    return described_outline({describe, start, Elements::loop}, start.frame, start.frame.object);
  };
}

MakeModel curve_as(Describe describe) {
  return [=](const Start& start) {
    return described_curve({describe, start, Elements::chain}, whole_line(start), start.options.grows);
  };
}

MakeModel rope_as(Describe describe) {
  return [=](const Start& start) {
    return described_tube({describe, start, Elements::chain}, whole_line(start), 0.02);
  };
}

MakeModel cloth_as(Describe describe) {
  return [=](const Start& start) {
    Model model =
        described_surface({describe, start, Elements::triangles}, pieces_under_mask(start.frame), 0.05);
    model.size_of = area_measure;
    return model;
  };
}

MakeModel solid_as(Describe describe) {
  return [=](const Start& start) {
    constexpr int front_vertices = 350;
    const Mesh front = surface_from_mask(start.frame, start.frame.object, front_vertices);
    Model model = described_surface({describe, start, Elements::triangles},
                                    complete_solid(front, start.frame, start.environment.table), 0.1);
    model.tolerated_strain = 0.2;
    model.size_of = volume_measure;
    return model;
  };
}

}  // namespace limber::tracking
