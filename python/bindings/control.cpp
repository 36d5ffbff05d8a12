#include <limber/control/closed_loop.hpp>
#include <limber/control/pinch.hpp>
#include <limber/control/soft_robot.hpp>
#include <limber/error.hpp>

#ifdef LIMBER_HAS_INVERSE_SOLVER
#include <limber/control/inverse.hpp>
#endif

#include "python/bindings/parts.hpp"

namespace limber::python {

// clang-format off
template <> inline constexpr auto record<Limits> = described("Limits",
    member("speed_m_per_s", &Limits::speed_m_per_s), member("stretch", &Limits::stretch),
    member("clearance_m", &Limits::clearance_m), member("reach", &Limits::reach));
template <> inline constexpr auto record<Task> = described("Task",
    member("setup", &Task::setup), member("material", &Task::material), member("points", &Task::points),
    member("goal", &Task::goal), member("limits", &Task::limits), member("tolerance_m", &Task::tolerance_m),
    member("relaxed", &Task::relaxed), member("orientations", &Task::orientations));
template <> inline constexpr std::array words<Hindrance>{"none", "reach", "stretch", "obstacle", "object", "material"};
template <> inline constexpr auto record<PlanOptions> = described(nullptr,
    member("fps", &PlanOptions::fps), member("effort_s", &PlanOptions::effort_s),
    member("threads", &PlanOptions::threads));
template <> inline constexpr auto record<Plan> = described("Plan",
    member("path", &Plan::path), member("points", &Plan::points), member("error_m", &Plan::error_m),
    member("hindrance", &Plan::hindrance), member("material", &Plan::material));
template <> inline constexpr auto record<ServoOptions> = described(nullptr,
    member("uses_model", &ServoOptions::uses_model), member("gain_per_s", &ServoOptions::gain_per_s),
    member("acceleration_m_per_s2", &ServoOptions::acceleration_m_per_s2));
template <> inline constexpr std::array words<ServoState>{"moving", "arrived", "stuck", "blind"};
template <> inline constexpr auto record<Command> = described("Command",
    member("velocities", &Command::velocities), member("state", &Command::state),
    member("error_m", &Command::error_m), member("hindrance", &Command::hindrance));

template <> inline constexpr auto record<Motor> = described("Motor",
    member("part", &Motor::part), member("pivot", &Motor::pivot), member("axis", &Motor::axis));
template <> inline constexpr auto record<Cable> = described("Cable",
    member("winch", &Cable::winch), member("guides", &Cable::guides));
template <> inline constexpr auto record<Chamber> = described("Chamber", member("wall", &Chamber::wall));
template <> inline constexpr auto record<Range> = described("Range",
    member("least", &Range::least), member("most", &Range::most));
template <> inline constexpr auto record<Actuator> = described("Actuator",
    member("kind", &Actuator::kind), member("setting", &Actuator::setting), member("answer", &Actuator::answer));
template <> inline constexpr auto record<RobotDesign> = described(nullptr,
    member("shape", &RobotDesign::shape), member("material", &RobotDesign::material),
    member("world", &RobotDesign::world), member("rigid_parts", &RobotDesign::rigid_parts),
    member("actuators", &RobotDesign::actuators), member("tips", &RobotDesign::tips));

template <> inline constexpr auto record<PinchDesign> = described(nullptr,
    member("shape", &PinchDesign::shape), member("mass_kg", &PinchDesign::mass_kg),
    member("young_modulus_pa", &PinchDesign::young_modulus_pa),
    member("finger_radius_m", &PinchDesign::finger_radius_m),
    member("finger_modulus_pa", &PinchDesign::finger_modulus_pa),
    member("poisson_ratio", &PinchDesign::poisson_ratio), member("friction", &PinchDesign::friction),
    member("has_torsional_friction", &PinchDesign::has_torsional_friction),
    member("gravity", &PinchDesign::gravity));
template <> inline constexpr auto record<Load> = described(nullptr,
    member("force_n", &Load::force_n), member("torque_n_m", &Load::torque_n_m));
template <> inline constexpr auto record<FingerContact> = described("FingerContact",
    member("point", &FingerContact::point), member("normal", &FingerContact::normal),
    member("force_n", &FingerContact::force_n), member("torque_n_m", &FingerContact::torque_n_m),
    member("depth_m", &FingerContact::depth_m), member("slips", &FingerContact::slips));
template <> inline constexpr auto record<GraspVerdict> = described("GraspVerdict",
    member("holds", &GraspVerdict::holds), member("grip_n", &GraspVerdict::grip_n),
    member("least_grip_n", &GraspVerdict::least_grip_n));
// clang-format on

namespace {

template <typename Controller>
py::object stepped(Controller& controller, py::handle result, py::handle grippers) {
  return computed([&, seen = from_python<Result>(result, "result"),
                   hands = from_python<std::vector<Gripper>>(grippers, "grippers")] {
    return controller.step(seen, hands);
  });
}

void bind_steering(py::module_& module) {
  py::class_<ClosedLoop>(module, "ClosedLoop", py::is_final())
      .def(py::init([](py::handle task, py::handle options, py::handle most_plans) {
        return without_gil([wanted = from_python<Task>(task, "task"),
                            how = ClosedLoopOptions{from_python<ServoOptions>(options, ""),
                                                    from_python<PlanOptions>(options, ""),
                                                    from_python<int>(most_plans, "most_plans")}] {
          return ClosedLoop(wanted, how);
        });
      }))
      .def("step", stepped<ClosedLoop>)
      .def("material", [](const ClosedLoop& loop) { return to_python(loop.material()); });
  module.def("plan", [](py::handle task, py::handle options, py::handle on_trial) {
    auto how = from_python<PlanOptions>(options, "");
    how.on_trial = [=] { check_signals(on_trial); };
    return computed([&, wanted = from_python<Task>(task, "task")] { return plan(wanted, how); });
  });
  py::class_<Servo>(module, "Servo", py::is_final())
      .def(py::init([](py::handle task, py::handle options) {
        return without_gil([wanted = from_python<Task>(task, "task"),
                            how = from_python<ServoOptions>(options, "")] { return Servo(wanted, how); });
      }))
      .def("step", stepped<Servo>)
      .def("aim_at", [](Servo& servo, py::handle goal) { servo.aim_at(from_python<Points>(goal, "goal")); });
}

py::object reached([[maybe_unused]] SoftRobot& robot, [[maybe_unused]] py::handle wanted) {
#ifdef LIMBER_HAS_INVERSE_SOLVER
  return computed([&, places = from_python<Points>(wanted, "wanted")] { return reach_for(robot, places); });
#else
  PyErr_SetString(PyExc_NotImplementedError,
                  "limber was built without the inverse solver. Build it with -DLIMBER_INVERSE_SOLVER=ON.");
  throw py::error_already_set();
#endif
}

void bind_soft_robot(py::module_& module) {
  py::class_<SoftRobot>(module, "SoftRobot", py::is_final())
      .def(py::init([](py::handle given) {
        return without_gil([design = from_python<RobotDesign>(given, "")] { return SoftRobot(design); });
      }))
      .def("copy", [](const SoftRobot& robot) { return robot; })
      .def("actuate",
           [](SoftRobot& robot, py::handle given) {
             without_gil([&, settings = from_python<Eigen::VectorXd>(given, "settings")] {
               robot.actuate(settings);
             });
           })
      .def("correct",
           [](SoftRobot& robot, py::handle seen_tips, py::handle share) {
             without_gil([&, seen = from_python<Points>(seen_tips, "seen_tips"),
                          part = from_python<double>(share, "share")] { robot.correct(seen, part); });
           })
      .def("reach_for", reached)
      .def("shape", [](const SoftRobot& robot) { return to_python(robot.shape()); })
      .def("tips", [](const SoftRobot& robot) { return to_python(robot.tips()); })
      .def("settings", [](const SoftRobot& robot) { return to_python(robot.settings()); })
      .def("answers", [](const SoftRobot& robot) { return to_python(robot.answers()); });
}

void step_pinch(Pinch& pinch, py::handle duration_s, py::handle given, py::handle options) {
  const auto fingers = from_python<std::vector<Gripper>>(given, "fingers");
  if (fingers.size() != 2) {
    throw InputError("a pinch has two fingers. Give a limber.Gripper for each.");
  }
  without_gil(
      [&, time_s = from_python<double>(duration_s, "duration_s"), load = from_python<Load>(options, "")] {
        pinch.step(time_s, {fingers[0], fingers[1]}, load);
      });
}

template <typename Value>
py::tuple as_pair(std::array<Value, 2> both) {
  return py::make_tuple(Output::write(both[0]), Output::write(both[1]));
}

void bind_pinch(py::module_& module) {
  py::class_<Pinch>(module, "Pinch", py::is_final())
      .def(py::init([](py::handle given) {
        return without_gil([design = from_python<PinchDesign>(given, "")] { return Pinch(design); });
      }))
      .def("copy", [](const Pinch& pinch) { return pinch; })
      .def("fingers_at",
           [](const Pinch& pinch, py::handle first, py::handle second, py::handle grip_n) {
             return as_pair(pinch.fingers_at(from_python<Eigen::Vector3d>(first, "first"),
                                             from_python<Eigen::Vector3d>(second, "second"),
                                             from_python<double>(grip_n, "grip_n")));
           })
      .def("step", step_pinch)
      .def("verdict",
           [](const Pinch& pinch, py::handle options) {
             return computed([&, load = from_python<Load>(options, "")] { return pinch.verdict(load); });
           })
      .def("pose", [](const Pinch& pinch) { return to_python(pinch.pose()); })
      .def("contacts", [](const Pinch& pinch) { return as_pair(pinch.contacts()); })
      .def("shape", [](const Pinch& pinch) { return computed([&] { return pinch.shape(); }); });
}

}  // namespace

void bind_control(py::module_& module) {
  bind_steering(module);
  bind_soft_robot(module);
  bind_pinch(module);
}

}  // namespace limber::python
