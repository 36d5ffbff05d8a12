#include "control/ensemble.hpp"

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::control {
namespace {

bool is_typical(const Material& material) {
  const Material typical = typical_material(material.object);
  return material.stiffness == typical.stiffness && material.bending == typical.bending &&
         material.friction == typical.friction;
}

/// What shapes an object is its stiffness over its weight and friction, so one factor stands for all three.
Material stiffened(Material material, double factor) {
  constexpr double friction_share =
      0.15;  // Of the factor's logarithm: friction varies far less than stiffness.
  const double slipperiness = std::min(std::pow(factor, friction_share), 1.2);
  (material.object == "solid" ? material.stiffness : material.bending) *= factor / slipperiness;
  material.friction /= slipperiness;
  return material;
}

/// Factors of stiffness, and their weights beforehand. Sheets run from silk to card.
std::vector<std::pair<double, double>> prior_for(const Material& material) {
  if (!is_typical(material)) {
    return {{0.75, 0.6}, {1, 1}, {1.33, 0.6}};
  }
  if (material.object == "cloth") {
    return {{0.25, 0.6}, {1, 1}, {4, 0.8}, {32, 0.5}, {512, 0.4}};
  }
  return {{1.0 / 16, 0.15}, {0.125, 0.25}, {0.25, 0.4}, {0.5, 0.65}, {1, 1}, {2, 0.9}};
}

double drift_m(Task task, const Material& material, double step_s) {
  constexpr double watched_s = 0.6;
  task.material = material;
  task.setup.velocity = {};
  physics::Engine engine = engine_at_start(task, step_s);
  engine.advance(watched_s, task.setup.handling);
  return shapes::mean_distance(engine.shape().vertices, task.setup.shape.vertices);
}

}  // namespace

std::vector<Member> ensemble_for(const Task& task, double step_s,
                                 const std::function<double(const Material&)>& miss_m) {
  constexpr std::size_t most_members = 3;
  constexpr double negligible = 0.01;
  constexpr double usual_miss = 15;    // In noises, of a first guess even with the right material.
  constexpr double least_share = 0.1;  // Of the likeliest one's weight, for one to be worth its time.
  const double noise_m = shapes::diagonal_of(task.setup.shape.vertices) / 600;  // Of a tracked shape.
  std::vector<Member> members;
  std::vector<double> drifts_m;
  for (const auto& [factor, weight] : prior_for(task.material)) {
    drifts_m.push_back(drift_m(
        task, members.emplace_back(Member{stiffened(task.material, factor), weight}).material, step_s));
  }
  for (std::size_t index = 0; index < members.size(); ++index) {
    Member& member = members[index];
    member.weight *= robust_weight(square((drifts_m[index] - std::ranges::min(drifts_m)) / noise_m), 2);
    if (is_typical(task.material)) {
      member.weight = member.weight < negligible
                          ? 0
                          : member.weight / std::pow(miss_m(member.material) / noise_m + usual_miss, 3);
    }
  }
  std::ranges::stable_sort(members, std::greater(), &Member::weight);
  members.resize(most_members);
  std::erase_if(members, [least = least_share * members.front().weight](const Member& member) {
    return member.weight < least;
  });
  double sum = 0;
  std::ranges::for_each(members, [&](const Member& member) { sum += member.weight; });
  std::ranges::for_each(members, [&](Member& member) { member.weight /= sum; });
  return members;
}

Material likeliest_material(const Task& task, const std::vector<Measurement>& seen) {
  constexpr double step_s = 0.1;
  constexpr double telling_share = 0.9;  // Of the given material's misfit, which another must get below.
  const auto misfit_of = [&](const Material& material) {
    Task varied = task;
    varied.material = material;
    physics::Engine engine = engine_at_start(varied, step_s);
    Mean misfit_m;
    for (double last_s = 0; const Measurement& measurement : seen) {
      engine.advance(measurement.time_s - std::exchange(last_s, measurement.time_s), measurement.handling);
      if (!measurement.seen.empty()) {
        misfit_m.add(shapes::mean_distance(engine.shape().vertices(Eigen::indexing::all, measurement.seen),
                                           measurement.positions));
      }
    }
    return misfit_m.value();
  };
  Material best = task.material;
  double least_m = telling_share * misfit_of(best);
  for (const auto& [factor, weight] : prior_for(task.material)) {
    if (factor == 1) {
      continue;
    }
    const Material material = stiffened(task.material, factor);
    if (const double misfit_m = misfit_of(material); misfit_m < least_m) {
      least_m = misfit_m;
      best = material;
    }
  }
  return best;
}

double model_error_m(const Task& task, const Plan& found) {
  constexpr double sheet_share = 0.2;  // Of the points' way: the usual miss of a fold in MuJoCo.
  double way_m = 0;
  for (std::size_t frame = 1; frame < found.points.size(); ++frame) {
    way_m += shapes::mean_distance(found.points[frame - 1], found.points[frame]);
  }
  return task.material.object == "cloth" ? sheet_share * way_m : 0;
}

}  // namespace limber::control
