#include "simulation/trials/steering.hpp"

#include <limber/control/closed_loop.hpp>

#include "control/ensemble.hpp"
#include "control/jacobian.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/primitives.hpp"
#include "tests/catch.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

constexpr double frame_s = 1.0 / 30;

/// A straight rope of 40 cm on a table, held at both ends, that is wanted `shift` away.
Task rope_task(const Vector3d& shift) {
  Task task{
      {rope_of(resample(to_points({{0, 0, 0.003}, {0.4, 0, 0.003}}), 21))}, typical_material("rope"), {}, {}};
  task.points = task.setup.shape.vertices;
  task.goal = task.points.colwise() + shift;
  task.setup.world = {.gravity = {0, 0, -9.81}, .obstacles = {Plane{}}};
  task.setup.handling.grippers = {{7, task.points.col(0)}, {3, task.points.col(20)}};
  return task;
}

/// The grippers in each frame, and how near the goal the object ends.
struct Attempt {
  std::vector<Handling> path;
  double error_m = 0;
  Hindrance hindrance = Hindrance::none;
};

Result seen_as(const Mesh& shape, double time_s) {
  Result result;
  result.time_s = time_s;
  result.mesh = shape;
  result.vertex_visible.assign(shape.vertices.cols(), true);
  return result;
}

template <typename Controller>
Attempt by_looking(Controller servo, const Task& task, const Material& truth) {
  Simulator object(task.setup, truth);
  Attempt attempt{{task.setup.handling}};
  Command command;
  for (int frame = 0; frame < 1500 && command.state == ServoState::moving; ++frame) {
    Handling next = attempt.path.back();
    command = servo.step(seen_as(object.shape(), frame * frame_s), next.grippers);
    for (Gripper& gripper : next.grippers) {
      gripper.position += frame_s * command.velocities.at(gripper.id);
    }
    object.advance(frame_s, next);
    attempt.path.push_back(next);
  }
  REQUIRE(command.state != ServoState::moving);
  attempt.error_m = mean_distance(object.shape().vertices, task.goal);
  attempt.hindrance = command.hindrance;
  CHECK((command.state == ServoState::arrived) == (command.hindrance == Hindrance::none));
  return attempt;
}

Attempt by_plan(const Task& task) {
  const Plan found = plan(task, {.effort_s = 1.5});
  Simulator object(task.setup, task.material);
  std::for_each(found.path.begin() + 1, found.path.end(),
                [&](const Handling& next) { object.advance(frame_s, next); });
  const double error_m = mean_distance(object.shape().vertices, task.goal);
  CHECK_THAT(found.error_m, WithinAbs(error_m, 0.002 + error_m / 2));
  return {found.path, error_m, found.hindrance};
}

Attempt attempt_by(const std::string& method, const Task& task) {
  Attempt attempt = method == "plan" ? by_plan(task)
                    : method == "closed loop"
                        ? by_looking(ClosedLoop(task, {.plan = {.effort_s = 0.5}}), task, task.material)
                        : by_looking(Servo(task, {.uses_model = method == "servo"}), task, task.material);
  double fastest = 0;
  for (std::size_t frame = 1; frame < attempt.path.size(); ++frame) {
    const Points step =
        positions_of(attempt.path[frame].grippers) - positions_of(attempt.path[frame - 1].grippers);
    fastest = std::max(fastest, step.colwise().norm().maxCoeff() / frame_s);
  }
  CHECK(fastest <= task.limits.speed_m_per_s * (1 + 1e-9));
  return attempt;
}

template <typename Measure>
double greatest_on(const Attempt& attempt, Measure measure) {
  double greatest = -HUGE_VAL;
  for (const Handling& handling : attempt.path) {
    greatest = std::max(greatest, measure(handling.grippers[0].position, handling.grippers[1].position));
  }
  return greatest;
}

TEST_CASE("every way of steering reaches what it can, and keeps to the limits where it cannot") {
  const std::string method = GENERATE("plan", "servo", "servo with no model", "closed loop");
  CAPTURE(method);
  Task task = rope_task({0.1, 0, 0});
  SECTION("a goal within reach") {
    task.limits.speed_m_per_s = 0.06;
    const Attempt attempt = attempt_by(method, task);
    CHECK(attempt.hindrance == Hindrance::none);
    CHECK(attempt.error_m < 0.003);
  }
  SECTION("a goal beyond a gripper's reach") {
    const Vector3d base = task.points.col(20);
    task.limits.reach[3] = {base, 0.04};
    const Attempt attempt = attempt_by(method, task);
    CHECK(attempt.hindrance == Hindrance::reach);
    CHECK(greatest_on(attempt, [&](auto&, auto& second) { return (second - base).norm(); }) <= 0.04);
    CHECK(attempt.error_m < 0.065);
  }
  SECTION("a goal that is longer than the rope") {
    task.goal.row(0) = 1.5 * task.points.row(0).array() - 0.1;
    task.limits.stretch = 0.02;
    const Attempt attempt = attempt_by(method, task);
    CHECK(attempt.hindrance == Hindrance::stretch);
    CHECK_THAT(greatest_on(attempt, [](auto& first, auto& second) { return (second - first).norm(); }),
               WithinAbs(0.407, 0.001));
  }
  SECTION("a goal under the table") {
    task.goal = task.points.colwise() - Vector3d(0, 0, 0.05);
    const Attempt attempt = attempt_by(method, task);
    CHECK(attempt.hindrance == Hindrance::obstacle);
    CHECK(greatest_on(attempt, [](auto& first, auto& second) { return -std::min(first.z(), second.z()); }) <=
          0);
  }
  SECTION("a goal within a ball") {
    const Vector3d centre(0.5, 0, 0.003);
    task.setup.world.obstacles.emplace_back(Sphere{centre, 0.03});
    task.tolerance_m = 0.001;
    const Attempt attempt = attempt_by(method, task);
    CHECK(attempt.hindrance != Hindrance::none);
    CHECK(greatest_on(attempt, [&](auto&, auto& second) { return -(second - centre).norm(); }) <=
          -0.04 + 1e-9);
  }
}

TEST_CASE("no way of steering presses a gripper into the table, or takes it along as low as it starts") {
  const std::string method = GENERATE("plan", "servo", "closed loop");
  CAPTURE(method);
  const Attempt attempt = attempt_by(method, rope_task({0.1, 0.03, -0.004}));
  CHECK(greatest_on(attempt, [](const Vector3d& one, const Vector3d& other) {
          return 0.003 - std::min(one.z(), other.z());
        }) < 1e-9);
  CHECK(attempt.path.back().grippers[0].position.z() > 0.0039);
}

TEST_CASE("a bent rope that lies still is not planned for as one too stiff for that") {
  Task task = rope_task({0.01, 0, 0});
  task.setup.shape.vertices.row(1) = 0.02 * (45 * task.points.row(0)).array().sin();
  task.setup.handling.grippers[1].position = task.setup.shape.vertices.col(20);
  CHECK(plan(task, {.effort_s = 0.01}).material.bending < task.material.bending / 2);
}

TEST_CASE("the material that explains a drag best is the one that was dragged") {
  const Task task = rope_task({0, 0, 0});
  Material truth = task.material;
  truth.bending /= GENERATE(1, 8);
  Simulator object(task.setup, truth);
  std::vector<Measurement> seen;
  Handling hands = task.setup.handling;
  for (int step = 1; step <= 12; ++step) {
    hands.grippers[0].position += Vector3d(0.005, 0.01, 0);
    object.advance(0.2, hands);
    seen.push_back({0.2 * step, hands, {3, 6, 9}, object.shape().vertices(Eigen::indexing::all, {3, 6, 9})});
  }
  CHECK_THAT(std::log(control::likeliest_material(task, seen).bending / truth.bending), WithinAbs(0, 0.7));
}

TEST_CASE("a closed loop that plans again still counts stretch from the first shape") {
  Task task = rope_task(Vector3d::Zero());
  task.material.stiffness /= 1000;
  task.goal.row(0) = 1.2 * (task.goal.row(0).array() - 0.2) + 0.2;
  task.tolerance_m = 0.002;
  const auto span_m = [](const Vector3d& one, const Vector3d& other) { return (one - other).norm(); };
  CHECK(greatest_on(attempt_by("closed loop", task), span_m) < 0.4 * (1.01 + task.limits.stretch));
}

TEST_CASE("a plan turns a gripper as it is asked, and the rope with it") {
  Task task = rope_task({0, 0, 0});
  task.setup.handling.grippers[0].orientation = Eigen::Quaterniond::Identity();
  task.orientations[7] = Eigen::AngleAxisd(0.6, Vector3d::UnitZ());
  const Plan found = plan(task, {.effort_s = 0.01});
  CHECK(found.path.back().grippers[0].orientation.value().angularDistance(task.orientations[7]) < 1e-9);
  const Vector3d way = span_of({0, 1}, found.points.back());
  CHECK_THAT(std::atan2(way.y(), way.x()), WithinAbs(0.6, 0.1));
}

TEST_CASE("a plan goes round what is in the way") {
  Task task = rope_task({0, 0.16, 0});
  const Vector3d centre(0.4, 0.08, 0);
  task.setup.world.obstacles.emplace_back(Sphere{centre, 0.02});
  task.tolerance_m = 0.01;
  const Attempt attempt = attempt_by("plan", task);
  CHECK(attempt.hindrance == Hindrance::none);
  CHECK(greatest_on(attempt, [&](auto&, auto& second) { return -(second - centre).norm(); }) <= -0.03 + 1e-9);
}

TEST_CASE("a plan does not depend on the number of threads") {
  const Task task = rope_task({0.02, 0.05, 0});
  CHECK(plan(task, {.effort_s = 0.3, .threads = 1}).points.back() ==
        plan(task, {.effort_s = 0.3, .threads = 3}).points.back());
}

TEST_CASE("a servo stands still while the object is lost or hidden, and then starts gently") {
  const Task task = rope_task({0.1, 0, 0});
  Servo servo(task, {.uses_model = GENERATE(true, false)});
  auto step = [&, frame = 0](Status status) mutable {
    Result result = seen_as(task.setup.shape, frame++ * frame_s);
    result.status = status;
    return servo.step(result, task.setup.handling.grippers);
  };
  for (int frame = 0; frame < 20; ++frame) {
    static_cast<void>(step(Status::tracked));
  }
  CHECK_THAT(
      std::max(step(Status::tracked).velocities.at(3).norm(), step(Status::tracked).velocities.at(7).norm()),
      WithinAbs(0.1, 1e-9));
  const Command stopped = step(GENERATE(Status::lost, Status::occluded));
  CHECK(stopped.state == ServoState::blind);
  CHECK(stopped.velocities.at(3).norm() + stopped.velocities.at(7).norm() == 0);
  CHECK(step(Status::tracked).velocities.at(3).norm() < 0.02);
}

TEST_CASE("both Jacobians come to know that a taut rope's points move in proportion") {
  Task task = rope_task(Vector3d::Zero());
  task.setup.world = {};
  task.relaxed = 0.95 * task.points;
  const auto jacobian = GENERATE(modelled_jacobian, learned_jacobian)(task);
  Eigen::MatrixXd found;
  for (int frame = 0; frame < 120; ++frame) {
    std::vector<Gripper> grippers = task.setup.handling.grippers;
    grippers[0].position.y() += 0.02 * std::sin(0.2 * frame);
    grippers[1].position.y() += 0.02 * std::sin(0.33 * frame);
    const Mesh shape = rope_of(resample(positions_of(grippers), 21));
    found = jacobian->at({shape, grippers, shape.vertices});
  }
  for (const int point : {5, 10, 15}) {
    CHECK_THAT(found(3 * point + 1, 4), WithinAbs(point / 20.0, 0.03));
  }
}

TEST_CASE("a task that cannot be is refused with its cause") {
  const auto refusal = [](auto spoil) {
    Task task = rope_task({0.1, 0, 0});
    spoil(task);
    std::string message = input_error([&] { static_cast<void>(plan(task)); });
    CHECK(input_error([&] { const Servo servo(task); }) == message);
    return message;
  };
  CHECK_THAT(refusal([](Task& task) { task.goal *= 1000; }), ContainsSubstring("in metres"));
  CHECK_THAT(refusal([](Task& task) { task.goal(0, 0) = NAN; }), ContainsSubstring("finite"));
  CHECK_THAT(refusal([](Task& task) { task.goal = Points(3, 2); }), ContainsSubstring("one for each"));
  CHECK_THAT(refusal([](Task& task) { task.setup.handling = {}; }), ContainsSubstring("0 grippers"));
  CHECK_THAT(refusal([](Task& task) { task.setup.handling.grippers[0].position.z() = 1; }),
             ContainsSubstring("holds nothing"));
  CHECK_THAT(refusal([](Task& task) { task.limits.speed_m_per_s = 0; }), ContainsSubstring("speed"));
  CHECK_THAT(refusal([](Task& task) {
               task.limits.reach[5] = {Vector3d::Zero(), 1};
             }),
             ContainsSubstring("gripper 5"));

  const Task task = rope_task({0.1, 0, 0});
  Servo servo(task);
  CHECK_THAT(input_error([&] { static_cast<void>(servo.step(seen_as(task.setup.shape, 0), {})); }),
             ContainsSubstring("is missing"));
  CHECK_THAT(input_error([&] { static_cast<void>(servo.step({}, {})); }), ContainsSubstring("another shape"));
}

TEST_CASE("a cloth that is dragged far is within reach, but is not promised to a millimetre") {
  const double way_m = GENERATE(0.015, 0.12);
  Task task = rope_task({0, 0, 0});
  task.setup.shape = sheet_of({0, 0, 0.001}, {0.2, 0, 0}, {0, 0.2, 0}, {5, 5});
  task.material = typical_material("cloth");
  task.points = task.setup.shape.vertices;
  task.goal = task.points.colwise() + Vector3d(0, -way_m, 0);
  task.setup.handling.grippers = {{7, {0, 0, 0.001}}, {3, {0.2, 0, 0.001}}};
  const Plan found = plan(task, {.effort_s = 0.5});
  CHECK(mean_distance(found.points.back(), task.goal) < task.tolerance_m);
  CHECK(found.hindrance == (way_m < 0.05 ? Hindrance::none : Hindrance::material));
}

TEST_CASE("through noisy frames and the tracker, each kind of object is brought to a goal") {
  const simulation::SteeringOutcome outcome =
      simulation::steer({GENERATE("rope", "cloth", "solid"), simulation::Method::servo, 1});
  CHECK(outcome.errors_m.front() > 0.02);
  CHECK(outcome.errors_m.back() < 0.005);
}

}  // namespace
}  // namespace limber::test
