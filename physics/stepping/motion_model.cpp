#include "physics/stepping/motion_model.hpp"

#include "core/numbers.hpp"
#include "physics/contact/contact.hpp"
#include "physics/contact/self_collision.hpp"
#include "physics/energies/inertia.hpp"
#include "physics/energies/springs.hpp"

namespace limber::physics {
namespace {

constexpr double hook_stiffening = 3;  // A hook holds several nodes' weight.

Points coast(const Motion& motion, double step_s, double coasting_s) {
  return motion.position + step_s * std::exp(-step_s / coasting_s) * motion.velocity;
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
