#include <limber/physics/material_file.hpp>

#include "python/bindings/parts.hpp"

namespace limber::python {

// clang-format off
template <> inline constexpr auto record<PhysicsModel> = described("PhysicsModel",
    member("name", &PhysicsModel::name), member("description", &PhysicsModel::description),
    member("integrators", &PhysicsModel::integrators), member("is_general", &PhysicsModel::is_general));
template <> inline constexpr auto record<Forces> = described("Forces",
    member("grippers", &Forces::grippers), member("probes", &Forces::probes),
    member("obstacles", &Forces::obstacles), member("pinned", &Forces::pinned));
template <> inline constexpr auto record<SimulatorOptions> = described(nullptr,
    member("integrator", &SimulatorOptions::integrator), member("step_s", &SimulatorOptions::step_s),
    member("nodes", &SimulatorOptions::nodes), member("touches_itself", &SimulatorOptions::touches_itself));

template <> inline constexpr auto record<Measurement> = described("Measurement",
    member("time_s", &Measurement::time_s), member("handling", &Measurement::handling),
    member("seen", &Measurement::seen), member("positions", &Measurement::positions),
    member("probe_forces", &Measurement::probe_forces));
template <> inline constexpr auto record<Experiment> = described("Experiment",
    member("setup", &Experiment::setup), member("measurements", &Experiment::measurements));
template <> inline constexpr auto record<CalibrationOptions> = described(nullptr,
    member("fit", &CalibrationOptions::fit), member("knows_density", &CalibrationOptions::knows_density),
    member("regions", &CalibrationOptions::regions),
    member("chooses_physics", &CalibrationOptions::chooses_physics),
    member("threads", &CalibrationOptions::threads));
template <> inline constexpr std::array words<Knowledge>{"determined", "over_mass", "undetermined"};
template <> inline constexpr auto record<Estimate> = described("Estimate",
    member("name", &Estimate::name), member("value", &Estimate::value),
    member("uncertainty", &Estimate::uncertainty), member("knowledge", &Estimate::knowledge));
template <> inline constexpr auto record<Misfit> = described("Misfit",
    member("position_m", &Misfit::position_m), member("force_n", &Misfit::force_n));
template <> inline constexpr auto record<Candidate> = described("Candidate",
    member("physics", &Candidate::physics), member("held_out", &Candidate::held_out),
    member("cost", &Candidate::cost));
template <> inline constexpr auto record<Replayed> = described("Replayed",
    member("positions", &Replayed::positions), member("probe_forces", &Replayed::probe_forces));
template <> inline constexpr auto record<MaterialFit> = described("MaterialFit",
    member("material", &MaterialFit::material), member("estimates", &MaterialFit::estimates),
    member("misfit", &MaterialFit::misfit), member("if_still", &MaterialFit::if_still),
    member("replays", &MaterialFit::replays), member("ranking", &MaterialFit::ranking));
// clang-format on

namespace {

void bind_materials(py::module_& module) {
  module.def("typical_material", [](py::handle object) {
    return to_python(typical_material(from_python<std::string>(object, "object")));
  });
  module.def("physics_models", [](py::handle object) {
    return to_python(physics_models(from_python<std::string>(object, "object")));
  });
  module.def("read_material", [](py::handle path, py::handle object) {
    return to_python(read_material(path_of(path), from_python<std::string>(object, "object")));
  });
  module.def("write_material", [](py::handle path, py::handle given, py::handle estimates) {
    const auto material = from_python<Material>(given, "material");
    validate(material);
    write_material(path_of(path), material, from_python<std::vector<Estimate>>(estimates, "estimates"));
  });
}

}  // namespace

void bind_physics(py::module_& module) {
  bind_materials(module);
  py::class_<Simulator>(module, "Simulator", py::is_final())
      .def(py::init([](py::handle setup, py::handle material, py::handle options) {
        return without_gil(
            [start = from_python<Setup>(setup, "setup"), stuff = from_python<Material>(material, "material"),
             how = from_python<SimulatorOptions>(options, "")] { return Simulator(start, stuff, how); });
      }))
      .def("copy", [](const Simulator& simulator) { return simulator; })
      .def("advance",
           [](Simulator& simulator, py::handle duration_s, py::handle handling) {
             without_gil(
                 [&, time_s = from_python<double>(duration_s, "duration_s"),
                  next = from_python<Handling>(handling, "handling")] { simulator.advance(time_s, next); });
           })
      .def("shape", [](const Simulator& simulator) { return to_python(simulator.shape()); })
      .def("velocity", [](const Simulator& simulator) { return to_python(simulator.velocity()); })
      .def("forces", [](const Simulator& simulator) { return to_python(simulator.forces()); })
      .def("strain", [](const Simulator& simulator) { return computed([&] { return simulator.strain(); }); });
  module.def("calibrate", [](py::handle experiments, py::handle guess, py::handle options,
                             py::handle on_trial) {
    auto how = from_python<CalibrationOptions>(options, "");
    how.on_trial = [=] { check_signals(on_trial); };
    return computed([&, seen = from_python<std::vector<Experiment>>(experiments, "experiments"),
                     start = from_python<Material>(guess, "guess")] { return calibrate(seen, start, how); });
  });
}

}  // namespace limber::python
