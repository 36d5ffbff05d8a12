#include <nlohmann/json.hpp>

#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

using Places = std::map<std::string, Eigen::Vector3d>;

/// By id, the last of each.
Places places_in(const std::vector<Workplace::Row>& rows) {
  Places places;
  for (const Workplace::Row& row : rows) {
    places[row.at("id")] = {std::stod(row.at("x")), std::stod(row.at("y")), std::stod(row.at("z"))};
  }
  return places;
}

/// Five points along the rope, which are wanted 3 cm to the right of where the recording ends.
class PlanScene : public RopeScene {
 public:
  PlanScene() {
    std::string points = "id,u,v\n";
    for (int i = 0; i < 5; ++i) {
      const Eigen::Vector2d place = pixel(0, i / 4.0, 0);
      points +=
          "p" + std::to_string(i) + "," + std::to_string(place.x()) + "," + std::to_string(place.y()) + "\n";
    }
    write("points.csv", points);
    REQUIRE(track({"--points", "points.csv"}).status == 0);
    goal = places_in(table("out/points.csv"));
    std::string rows = "id;x;y;z\r\n";
    for (auto& [id, place] : goal) {
      place.x() += 0.03;
      rows += "P" + id.substr(1) + ";" + std::to_string(place.x()) + ";" + std::to_string(place.y()) + ";" +
              std::to_string(place.z()) + "\r\n";
    }
    write("goal.csv", rows);
  }

  Run plan(std::vector<std::string> flags = {}, const std::string& out = "plan") const {
    flags.insert(flags.begin(),
                 {"plan", "recording", "--object", "rope", "--mask", "mask.png", "--points", "points.csv",
                  "--held", "p0,p4", "--goal", "goal.csv", "--effort", "1", "--out", out});
    return run(flags);
  }

  [[nodiscard]] double mean_miss_m(const std::string& file) const {
    double sum_m = 0;
    for (const auto& [id, place] : places_in(table(file))) {
      sum_m += (place - goal.at(id)).norm();
    }
    return sum_m / static_cast<double>(goal.size());
  }

  [[nodiscard]] nlohmann::json summary() const {
    return nlohmann::json::parse(snapshot("plan").at("summary.json"));
  }

  Places goal;
};

TEST_CASE("limber predict follows a plan to its goal", "[threads]") {
  const PlanScene scene;
  const Run run = scene.plan();
  INFO(run.messages);
  REQUIRE(run.status == 0);
  CHECK(scene.summary()["reached"] == true);
  CHECK_THAT(scene.summary()["error_m"].get<double>(), WithinAbs(scene.mean_miss_m("plan/points.csv"), 1e-3));
  CHECK(scene.table("plan/grippers.csv").front().at("frame") == "5");

  REQUIRE(
      scene
          .run({"predict", "recording", "--object", "rope", "--start", "5", "--mask", "plan/masks/000005.png",
                "--points", "plan/points.csv", "--grippers", "plan/grippers.csv", "--out", "replay"})
          .status == 0);
  CHECK(scene.mean_miss_m("replay/points.csv") < 0.006);
}

TEST_CASE("limber plan says why a goal cannot be reached, and how near it gets") {
  const PlanScene scene;
  const Eigen::Vector3d base = scene.goal.at("p4") - Eigen::Vector3d(0.03, 0, 0);
  const Run run = scene.plan({"--reach", "p4:" + std::to_string(base.x()) + "," + std::to_string(base.y()) +
                                             "," + std::to_string(base.z()) + ",0.005"});
  REQUIRE(run.status == 0);
  CHECK_THAT(run.messages, ContainsSubstring("cannot be reached") && ContainsSubstring("--reach"));
  CHECK(scene.summary()["hindrance"] == "reach");
  CHECK((places_in(scene.table("plan/grippers.csv")).at("p4") - base).norm() < 0.00501);
}

TEST_CASE("only a plan's own grippers.csv is ever replaced") {
  const PlanScene scene;
  scene.write("out/grippers.csv", "mine");
  CHECK(scene.track({"--overwrite"}).status == 0);
  CHECK(scene.plan({"--overwrite"}, "out").status == 2);
  CHECK(scene.snapshot("out").at("grippers.csv") == "mine");

  CHECK(scene.plan().status == 0);
  CHECK(scene.plan().status == 2);
  CHECK(scene.plan({"--overwrite"}).status == 0);
}

TEST_CASE("limber plan refuses bad input, and names it") {
  const PlanScene scene;
  const auto refusal = [&](const std::vector<std::string>& flags) {
    const Run run = scene.plan(flags);
    CHECK(run.status == 2);
    return run.messages;
  };
  CHECK_THAT(refusal({"--held", "p9"}), ContainsSubstring("points.csv") && ContainsSubstring("p9"));
  CHECK_THAT(refusal({"--speed", "-1"}), ContainsSubstring("--speed"));
  CHECK_THAT(refusal({"--reach", "p2:0,0,0,1"}), ContainsSubstring("not held"));
  CHECK_THAT(refusal({"--obstacle", "1,2,3"}), ContainsSubstring("no ball"));
  scene.write("goal.csv", "id,x,y,z\nq1,0,0,1\n");
  CHECK_THAT(refusal({}), ContainsSubstring("goal.csv") && ContainsSubstring("q1"));
  scene.write("goal.csv", "id,x,y,z\np1,10,20,600\n");
  CHECK_THAT(refusal({}), ContainsSubstring("goal.csv") && ContainsSubstring("in metres"));
}

}  // namespace
}  // namespace limber::test
