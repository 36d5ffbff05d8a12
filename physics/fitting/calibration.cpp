#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/physics/calibration.hpp>

#include "physics/fitting/back_propagation.hpp"
#include "physics/fitting/search.hpp"

namespace limber {
namespace {

constexpr double all_work = 45e9;  // See Linearisation::work.
constexpr double training_share = 2.0 / 3;
constexpr double vague = 0.5;  // An unknown with a greater deviation is undetermined.

void check_experiment(const Experiment& experiment) {
  double time_s = 0;
  for (const Measurement& measured : experiment.measurements) {
    const auto is_vertex = [&](int vertex) {
      return vertex >= 0 && vertex < experiment.setup.shape.vertices.cols();
    };
    if (!(measured.time_s > std::exchange(time_s, measured.time_s))) {
      throw InputError("the times of the measurements do not rise from 0: put them in order");
    }
    if (std::ssize(measured.seen) != measured.positions.cols() || !measured.positions.allFinite() ||
        !std::ranges::all_of(measured.seen, is_vertex)) {
      throw InputError("a measurement does not suit the shape: give a finite position for each vertex seen");
    }
    for (const auto& [id, force] : measured.probe_forces) {
      if (!measured.handling.probes.contains(id) || !force.allFinite()) {
        throw InputError("a measured force is not finite, or has no probe: mend it, or leave it out");
      }
    }
  }
  if (experiment.measurements.size() < 3) {
    throw InputError("there is too little to learn from: give at least three frames after the start");
  }
}

/// What the experiments can tell at all.
struct Evidence {
  explicit Evidence(const physics::Objective& objective) : has_scale(objective.has_forces()) {
    for (const auto& [setup, measurements] : objective.experiments()) {
      const auto is_probed = [](const Measurement& measured) { return !measured.handling.probes.empty(); };
      has_scale = has_scale || !setup.world.tethers.empty();
      has_contact =
          has_contact || !setup.world.obstacles.empty() || std::ranges::any_of(measurements, is_probed);
      is_held_up = is_held_up || (!setup.world.gravity.isZero() &&
                                  !(setup.world.pinned.empty() && setup.handling.grippers.empty()));
    }
  }

  bool has_scale;  ///< A force is known.
  bool has_contact = false;
  bool is_held_up = false;
};

/// The main stiffness comes first.
std::vector<const physics::Property*> sought_in(const Material& material, const Evidence& evidence,
                                                const CalibrationOptions& options) {
  std::vector<const physics::Property*> sought;
  const auto seek = [&](double Material::*value, bool is_apt = true) {
    if (is_apt && std::ranges::count(sought, &physics::property_of(value)) == 0) {
      sought.push_back(&physics::property_of(value));
    }
  };
  for (const std::string& name : options.fit) {
    seek(physics::property_named(name, material).value);
  }
  if (!options.fit.empty()) {
    std::stable_partition(sought.begin(), sought.end(), [&](const physics::Property* property) {
      return property == &physics::main_stiffness(material);
    });
    return sought;
  }
  const bool is_solid = physics::dimension_of(material.object) == 3;
  seek(physics::main_stiffness(material).value);
  seek(&Material::stiffness);
  std::ranges::for_each(physics::recipe_for(material).shaped_by, seek);
  seek(&Material::damping_s);
  seek(&Material::drag_per_s, !is_solid);
  seek(&Material::friction, evidence.has_contact);
  seek(&Material::density, evidence.has_scale && !options.knows_density);
  seek(&Material::rest_scale, !is_solid);
  seek(&Material::sag, is_solid && evidence.is_held_up);
  return sought;
}

physics::Search searched(const physics::Objective& objective, const physics::Unknowns& unknowns,
                         double work) {
  physics::Search search(objective, unknowns);
  search.scan({-1.4, -0.7, 0.7, 1.4});
  if (!search.trial().failure.empty()) {
    throw InputError(search.trial().failure);
  }
  search.evolve(0.4 * work);
  search.refine(work - search.spent(), 2);
  return search;
}

Material with_regions(Material material, const Experiment& experiment, int count) {
  if (count > 1 && std::ssize(material.regions) != count) {
    material.regions =
        physics::even_regions(physics::Engine(experiment.setup, material).discretisation(), count);
  }
  return material;
}

/// Its regions' stiffnesses, if it is a model that trains them.
Material trained(const physics::Objective& objective, const Material& material,
                 const CalibrationOptions& options, double work) {
  const int count = options.regions > 1 ? options.regions : physics::recipe_for(material).trained_regions;
  return physics::recipe_for(material).trained_regions == 0
             ? material
             : physics::train_regions(objective,
                                      with_regions(material, objective.experiments().front(), count), work);
}

/// As much as the work allows, which is enough for so many runs: all of the material, or its main stiffness.
Material refitted(const physics::Objective& objective, const Material& material,
                  const CalibrationOptions& options, double runs, double work) {
  constexpr int runs_for_all = 30;

  physics::Search search(objective,
                         {material, runs < runs_for_all ? std::vector{&physics::main_stiffness(material)}
                                                        : sought_in(material, Evidence(objective), options)});
  search.refine(work, 1);
  return runs < runs_for_all ? search.material() : trained(objective, search.material(), options, work);
}

std::string_view choose_physics(const std::vector<Experiment>& experiments, const Material& guess,
                                const CalibrationOptions& options, std::vector<Candidate>& ranking) {
  constexpr int runs_for_one = 5;
  const physics::Objective training(experiments, training_share, options);
  const physics::Objective whole(experiments, 1, options);
  const Material common =
      searched(training, {guess, sought_in(guess, Evidence(training), options)}, 0.3 * all_work).material();
  std::vector<PhysicsModel> models = physics_models(guess.object);
  std::erase_if(models, [](const PhysicsModel& model) { return !model.is_general; });
  std::vector<Material> materials(models.size(), common);
  for (std::size_t i = 0; i < models.size(); ++i) {
    materials[i].physics = models[i].name;
  }
  std::vector<physics::Objective::Trial> trials = whole.trials(materials);
  const double work = 0.6 * all_work / static_cast<double>(models.size());
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (const double runs = work / (training_share * trials[i].work);
        trials[i].failure.empty() && runs >= runs_for_one) {
      trials[i] = whole.trials({refitted(training, materials[i], options, runs, work)}).front();
    }
    if (trials[i].failure.empty()) {
      ranking.push_back({models[i].name, physics::misfit_of(experiments, trials[i].replays, training_share),
                         trials[i].work});
    }
  }
  if (ranking.empty()) {
    throw InputError("no model can follow the last third of the data: check the grippers' path there");
  }
  std::ranges::stable_sort(ranking, {}, [](const Candidate& candidate) {
    const auto& [position_m, force_n] = candidate.held_out;
    return (force_n > 0 ? std::sqrt((position_m + 1e-6) * *force_n) : position_m) *
           std::pow(candidate.cost, 0.1);
  });
  const double cheapest = std::ranges::min(ranking, {}, &Candidate::cost).cost;
  std::ranges::for_each(ranking, [&](Candidate& candidate) { candidate.cost /= cheapest; });
  return ranking.front().physics;
}

std::vector<Estimate> estimates_of(const physics::Search& search,
                                   const std::vector<const physics::Property*>& sought, bool knows_mass) {
  const Material material = search.material();
  std::vector<Estimate> estimates;
  for (Eigen::Index axis = 0; axis < search.deviations().size(); ++axis) {
    const double deviation = search.deviations()[axis];
    Estimate& estimate =
        estimates.emplace_back(Estimate{{},
                                        0,
                                        deviation * search.rate(axis),
                                        deviation > vague ? Knowledge::undetermined : Knowledge::determined});
    if (const Eigen::Index region = axis - std::ssize(sought); region >= 0) {
      estimate.name = fmt::format("region_{}", region);
      estimate.value = material.regions[region].factor;
      continue;
    }
    estimate.name = sought[axis]->name_in(material);
    estimate.value = material.*sought[axis]->value;
    if (sought[axis]->is_logarithmic && estimate.uncertainty > std::log(2) * estimate.value) {
      estimate.knowledge = Knowledge::undetermined;
    }
    // A fit that presses against a physical limit makes up for what the model lacks, and the slopes there
    // mislead.
    if (!sought[axis]->is_logarithmic && estimate.value + estimate.uncertainty > sought[axis]->most) {
      estimate.uncertainty = sought[axis]->spread;
      estimate.knowledge = Knowledge::undetermined;
    }
    if (!knows_mass && sought[axis]->scales_with_mass() && estimate.knowledge == Knowledge::determined) {
      estimate.knowledge = Knowledge::over_mass;
    }
  }
  const physics::Property& density = physics::property_of(&Material::density);
  if (!knows_mass && std::ranges::count(sought, &density) == 0) {
    estimates.push_back({std::string(density.name_in(material)), material.density,
                         material.density * std::log(density.spread)});
  }
  return estimates;
}

physics::Replays standing_still(const std::vector<Experiment>& experiments) {
  physics::Replays replays(experiments.size());
  for (std::size_t place = 0; place < replays.size(); ++place) {
    for (const Measurement& measured : experiments[place].measurements) {
      Replayed& still = replays[place].emplace_back(
          Replayed{experiments[place].setup.shape.vertices(Eigen::indexing::all, measured.seen),
                   measured.probe_forces});
      std::ranges::for_each(still.probe_forces, [](auto& force) { force.second.setZero(); });
    }
  }
  return replays;
}

}  // namespace

std::string_view to_string(Knowledge knowledge) {
  return knowledge == Knowledge::determined  ? "determined"
         : knowledge == Knowledge::over_mass ? "only over mass"
                                             : "undetermined";
}

MaterialFit calibrate(const std::vector<Experiment>& experiments, const Material& guess,
                      const CalibrationOptions& options) {
  constexpr int most_fitted_regions = 32;
  validate(guess);
  if (options.regions < 0 || options.regions > most_fitted_regions) {
    throw InputError(fmt::format("there can be up to {} regions, not {}: ask for fewer", most_fitted_regions,
                                 options.regions));
  }
  std::ranges::for_each(experiments, check_experiment);
  for (const Experiment& experiment : experiments) {
    static_cast<void>(
        physics::Engine(experiment.setup, guess));  // Its errors are the caller's to know at once.
  }
  const physics::Objective objective(experiments, 1, options);
  if (objective.blocks().empty()) {
    throw InputError("nothing was measured: give positions of points that are not held, or forces");
  }

  MaterialFit fit;
  Material start = guess;
  start.physics = options.chooses_physics ? choose_physics(experiments, guess, options, fit.ranking)
                                          : physics::recipe_for(guess).name;
  const bool is_trained = physics::recipe_for(start).trained_regions > 0;
  const double work = all_work * (options.chooses_physics ? 0.5 : 1) * (is_trained ? 0.4 : 1);
  const Evidence evidence(objective);
  const std::vector<const physics::Property*> sought = sought_in(start, evidence, options);
  if (is_trained) {
    start = trained(objective, searched(objective, {start, sought}, work).material(), options, work / 2);
  }
  const bool fits_regions = !is_trained && options.regions > 1;
  const physics::Search search = searched(
      objective, {with_regions(start, experiments.front(), options.regions), sought, fits_regions}, work);

  fit.material = search.material();
  fit.estimates = estimates_of(search, sought, evidence.has_scale || options.knows_density);
  fit.replays = search.trial().replays;
  fit.misfit = physics::misfit_of(experiments, fit.replays);
  fit.if_still = physics::misfit_of(experiments, standing_still(experiments));
  return fit;
}

}  // namespace limber
