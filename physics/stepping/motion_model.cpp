#include "physics/stepping/motion_model.hpp"

#include "core/numbers.hpp"
#include "physics/contact/contact.hpp"
#include "physics/contact/self_collision.hpp"
#include "physics/energies/inertia.hpp"
#include "physics/energies/springs.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber::physics {
namespace {

constexpr double hook_stiffening = 3;  // A hook holds several nodes' weight.

Points coast(const Motion& motion, double step_s, double coasting_s) {
  return motion.position + step_s * std::exp(-step_s / coasting_s) * motion.velocity;
}

/// Where the points of a skin lie on a neighbour, or are about to. Both are estimates, so an overlap that is
/// there already is left as it is.
void add_rests(const Body& body, const Points& nodes, const Neighbour& neighbour, const Eigen::Vector3d& up,
               double step_s, double sink_m, double stiffness, std::vector<Contact>& contacts) {
  constexpr double steepest = 0.7;  // The cosine of the slope on which something may rest.
  const Mesh& mesh = neighbour.mesh;
  const double gap_m = body.thickness_m / 2 + mesh.radius_m;
  const double reach_m = gap_m + 2 * shapes::mean_length(shapes::links_of(mesh), mesh.vertices);
  for (const shapes::Stencil& at : body.skin) {
    const Eigen::Vector3d point = at.of(nodes);
    if ((mesh.vertices.colwise() - point).colwise().squaredNorm().minCoeff() > square(reach_m)) {
      continue;
    }
    const shapes::Stencil under = shapes::closest_on_mesh(point, mesh).at;
    const Eigen::Vector3d way = point - under.of(mesh.vertices);
    const Eigen::Vector3d normal = way.normalized();
    const Eigen::Vector3d drift = step_s * under.of(neighbour.velocity);
    if (normal.dot(up) > steepest) {
      contacts.push_back({at, normal, normal.dot(point + drift) + sink_m - std::max(way.norm() - gap_m, 0.0),
                          stiffness, drift});
    }
  }
}

}  // namespace

Prediction ConstantVelocity::predict(const Motion& motion, double step_s, const Attachments& /*grips*/) {
  Prediction prediction{coast(motion, step_s, coasting_s_), {}};
  prediction.cost.add(Inertia(mass_kg_, prediction.position, step_s));
  return prediction;
}

ImplicitEuler::ImplicitEuler(Body body, Environment environment, double coasting_s, int iterations)
    : body_(std::move(body)),
      environment_(std::move(environment)),
      coasting_s_(coasting_s),
      iterations_(iterations),
      system_(body_.node_count(), body_.couplings) {}

Prediction ImplicitEuler::predict(const Motion& motion, double step_s, const Attachments& grips) {
  const double scale = environment_.scale;
  const double sink_m = 3e-4 * scale;         // How far a contact gives under its share of the weight.
  const double creep_m_per_s = 1e-3 * scale;  // Of what friction holds, under as much force as that can bear.

  Prediction prediction{coast(motion, step_s, coasting_s_), {}};
  const Points fall = scale * square(step_s) * (motion.support.colwise() + environment_.gravity);
  prediction.cost.add(Inertia(body_.mass_kg, prediction.position + fall, step_s));

  const double stiffness =
      body_.mass_kg.sum() * scale * standard_gravity / sink_m / static_cast<double>(body_.skin.size());
  std::vector<Spring> hooks;
  hooks.reserve(motion.hooks.size());
  for (const int node : motion.hooks) {
    hooks.push_back({{{node, 1}},
                     prediction.position.col(node),
                     only_along(environment_.gravity.normalized(), hook_stiffening * stiffness)});
  }
  prediction.cost.add(Springs(std::move(hooks)));

  std::vector<Contact> contacts;
  if (body_.thickness_m > 0) {
    contacts = self_contacts(body_.rest, motion.position, prediction.position, body_.thickness_m, stiffness);
  }
  if (const auto& table = environment_.table) {
    for (const shapes::Stencil& point : body_.skin) {
      contacts.push_back({point, table->normal, table->offset_m + body_.thickness_m / 2 + sink_m, stiffness});
    }
  }
  for (const Neighbour& neighbour : grips.neighbours) {
    add_rests(body_, motion.position, neighbour, -environment_.gravity.normalized(), step_s, sink_m,
              stiffness, contacts);
  }
  prediction.cost.add(
      ContactEnergy(std::move(contacts), motion.position, environment_.friction, creep_m_per_s * step_s));

  for (int iteration = 0; iteration < iterations_; ++iteration) {
    system_.clear();
    body_.elasticity.linearise(prediction.position, system_);
    prediction.cost.linearise(prediction.position, system_);
    grips.pins.linearise(prediction.position, system_);
    prediction.position += system_.solve();
  }
  prediction.position = short_of_passing(body_.rest, motion.position, prediction.position, body_.thickness_m);
  return prediction;
}

}  // namespace limber::physics
