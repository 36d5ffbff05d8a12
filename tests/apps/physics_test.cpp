#include <limber/physics/material_file.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

using Row = Workplace::Row;

/// A rope of nine markers whose first two are shaken.
const std::string shaken_rope = R"(
object = "rope"
duration_s = 1
fps = 50
[material]
bending_stiffness_n_m2 = 1e-3
drag_per_s = 1.5
[shape]
points = [[0, 0, 0], [0.32, 0, 0]]
vertices = 33
[[grippers]]
path = [[0.1, 0, 0, 0], [0.4, 0, 0.1, 0], [0.7, 0, 0, 0]]
[[grippers]]
path = [[0.1, 0.04, 0, 0], [0.4, 0.04, 0.1, 0], [0.7, 0.04, 0, 0]]
)";

/// Every fourth point of a result, as markers m0, m1... Only the held ones go on after `last_seen`.
std::string markers_of(const std::vector<Row>& points, int last_seen) {
  std::string text = "frame,id,x,y,z\n";
  for (const Row& row : points) {
    const int id = std::stoi(row.at("id"));
    if (id % 4 == 0 && (id <= 4 || std::stoi(row.at("frame")) <= last_seen)) {
      text += row.at("frame") + ",m" + std::to_string(id / 4) + "," + row.at("x") + "," + row.at("y") + "," +
              row.at("z") + "\n";
    }
  }
  return text;
}

std::vector<std::string> with_markers(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(),
                   {"--object", "rope", "--held", "m0,M1", "--fps", "50", "--down", "0,0,-1"});
  return arguments;
}

double number_in(const Row& row, const std::string& column) {
  return std::stod(row.at(column));
}

/// Markers on a grid, in two frames.
std::string grid_of_markers(int layers) {
  std::string text = "frame,id,x,y,z\n";
  for (int frame = 0; frame < 2; ++frame) {
    for (int id = 0; id < 9 * layers; ++id) {
      const int row = id / 3 % 3;
      const int layer = id / 9;
      text += std::to_string(frame) + "," + std::to_string(id) + "," +
              std::to_string(0.1 * (id % 3) + 0.01 * frame) + "," + std::to_string(0.1 * row) + "," +
              std::to_string(0.1 * layer) + "\n";
    }
  }
  return text;
}

}  // namespace

TEST_CASE("A material calibrated on markers predicts them from two frames", "[threads]") {
  const Workplace place;
  place.write("scene.toml", shaken_rope);
  REQUIRE(place.run({"simulate", "scene.toml", "--out", "truth"}).status == 0);
  const std::vector<Row> truth = place.table("truth/points.csv");
  place.write("<all>.csv", markers_of(truth, 50));
  place.write("start.csv", markers_of(truth, 1));

  const Run fitted =
      place.run(with_markers({"calibrate", "<all>.csv", "--fit", "bending_stiffness_n_m2,drag_per_s",
                              "--mass", "0.016", "--out", "rope.toml"}));
  REQUIRE(fitted.status == 0);
  CHECK(read_material(place.path() / "rope.toml").bending == Approx(1e-3).epsilon(0.05));
  CHECK_THAT(place.read("rope.toml"), ContainsSubstring("bending_stiffness_n_m2 = \"determined\""));
  CHECK_THAT(place.read("rope.html"), ContainsSubstring("&lt;all&gt;.csv") && ContainsSubstring("Point m8"));

  REQUIRE(
      place.run(with_markers({"predict", "start.csv", "--material", "rope.toml", "--out", "out"})).status ==
      0);
  const std::vector<Row> predicted = place.table("out/points.csv");
  REQUIRE(predicted.size() == 51 * 9);
  CHECK(predicted.back().at("id") == "m8");
  for (const char* const axis : {"x", "y", "z"}) {
    CHECK(number_in(predicted.back(), axis) == Approx(number_in(truth.back(), axis)).margin(0.005));
  }

  SECTION("later rows of free markers judge the prediction, and do not steer it") {
    REQUIRE(place.run(with_markers({"predict", "<all>.csv", "--material", "rope.toml", "--out", "judged"}))
                .status == 0);
    CHECK(place.read("judged/points.csv") == place.read("out/points.csv"));
    CHECK(nlohmann::json::parse(place.read("judged/summary.json"))["error_m"] < 0.007);
    CHECK(nlohmann::json::parse(place.read("out/summary.json"))["error_m"].is_null());
  }
}

TEST_CASE("Markers on a cloth or a solid fly as a thrown body does") {
  const std::string object = GENERATE("cloth", "solid");
  const Workplace place;
  place.write("markers.csv", grid_of_markers(object == "cloth" ? 1 : 3));
  place.write("airless.toml", "drag_per_s = 0");
  REQUIRE(place
              .run({"predict", "markers.csv", "--object", object, "--material", "airless.toml", "--down",
                    "0,1,0", "--duration", "0.5", "--step", "0.005", "--out", "out"})
              .status == 0);
  const Row last = place.table("out/points.csv").back();
  CHECK(number_in(last, "x") == Approx(0.2 + 0.3 * 0.5).margin(1e-3));
  CHECK(number_in(last, "y") == Approx(0.2 + 9.81 * 0.25 / 2).margin(1e-3));
}

TEST_CASE("A simulated press gives forces that balance, strain in its meshes, and a warp") {
  const Workplace place;
  place.write("press.toml", R"(
Object = "Solid"
duration_s = 1
fps = 5
gravity = [0, 0, 0]
integrator = "static"
[material]
friction = 0.0
poisson_ratio = 0
[shape]
size = [0.1, 0.1, 0.1]
cells = [2, 2, 2]
[[obstacles]]
normal = [0, 0, 2]
[[probes]]
radius_m = 100
path = [[0, 0.05, 0.05, 100.1], [1, 0.05, 0.05, 100.09]]
[[tethers]]
point = [0.05, 0.05, 0]
anchor = [0.05, 0.05, 0]
stiffness_n_per_m = 1
)");
  REQUIRE(place.run({"simulate", "press.toml", "--out", "out"}).status == 0);
  const double push_n = -number_in(place.table("out/forces.csv").back(), "fz");
  CHECK(push_n == Approx(typical_material("solid").stiffness * 0.1 * 0.01).epsilon(0.08));
  CHECK(number_in(place.table("out/reactions.csv").rbegin()[1], "fz") == Approx(push_n).epsilon(0.01));
  CHECK(number_in(place.table("out/frames.csv").back(), "strain_peak") == Approx(0.1).epsilon(0.1));
  CHECK_THAT(place.read("out/meshes/000005.vtu"), ContainsSubstring("\"stress\""));

  for (int slice = 0; slice < 22; ++slice) {
    place.write_picture("stack/" + std::to_string(slice) + ".png", cv::Mat1b(22, 22, 200));
  }
  REQUIRE(place
              .run({"warp", "stack", "--from", "out/meshes/000000.vtu", "--to", "out/meshes/000005.vtu",
                    "--voxel-size", "0.005", "--out", "pressed.tif"})
              .status == 0);
  std::vector<cv::Mat> pressed;
  cv::imreadmulti(place.path() / "pressed.tif", pressed, cv::IMREAD_GRAYSCALE);
  CHECK(pressed.at(17).at<uchar>(10, 10) == 200);
  CHECK(pressed.at(19).at<uchar>(10, 10) == 0);
}

TEST_CASE("A recording is predicted from its first frame, and tracked with a material") {
  const RopeScene scene;
  scene.write("rope.toml", "object = \"rope\"\nphysics = \"xpbd\"\nbending_stiffness_n_m2 = 1e-8\n");
  REQUIRE(
      scene.run({"predict", "recording", "--mask", "mask.png", "--material", "rope.toml", "--out", "ahead"})
          .status == 0);
  const std::vector<Row> points = scene.table("ahead/points.csv");
  CHECK(points.back().at("frame") == std::to_string(RopeScene::frames - 1));
  CHECK(number_in(points.back(), "y") ==
        Approx(number_in(points[points.size() / RopeScene::frames - 1], "y")).margin(0.003));

  REQUIRE(scene.track({"--material", "rope.toml", "--calibrate"}).status == 0);
  CHECK(scene.table("out/frames.csv").back().contains("stress_peak_n"));
  CHECK(read_material(scene.path() / "out/learned_material.toml").physics == "xpbd");
}

TEST_CASE("A material file reads back as it was written") {
  const Workplace place;
  Material material = typical_material("solid");
  material.stiffness = 8e3;
  material.poisson_ratio = 1 / 3.0;
  material.regions = {{{0, 0.5, 1}, 2}};
  write_material(place.path() / "a.toml", material, {{"young_modulus_pa", 8e3, 100, Knowledge::determined}});
  const Material read = read_material(place.path() / "a.toml");
  CHECK(read.poisson_ratio == material.poisson_ratio);
  CHECK(read.regions.at(0).place == material.regions[0].place);
  CHECK_THAT(place.read("a.toml"), ContainsSubstring("\nyoung_modulus_pa = 8000.0\n"));
}

TEST_CASE("Bad input to the physics commands names its file and cause, and writes nothing") {
  const Workplace place;
  const std::string markers = "frame,id,x,y,z\n0,m0,0,0,0\n0,m1,0.1,0,0\n0,m2,0.2,0,0\n5,m0,0,0,0\n";
  place.write("t.csv", markers);
  place.write("m.toml", "object = \"rope\"");
  place.write("s.toml", shaken_rope);
  const std::vector<std::string> predict =
      with_markers({"predict", "t.csv", "--material", "m.toml", "--out", "out"});
  const std::vector<std::string> simulate{"simulate", "s.toml", "--out", "out"};
  const auto [file, content, cause] = GENERATE_COPY(table<std::string, std::string, std::string>(
      {{"m.toml", "format_version = 2", "newer"},
       {"m.toml", "object = \"cloth\"", "rope's material"},
       {"m.toml", "friction = -1", "no material has"},
       {"m.toml", "friction = nan", "finite"},
       {"m.toml", "fricton = 1", "friction"},
       {"m.toml", "physics = \"modal\"", "rod"},
       {"m.toml", "", "no material"},
       {"t.csv", markers + "0,m2,0,0,0\n", "already"},
       {"t.csv", markers + "1,m3,0,0,0\n", "first frame"},
       {"t.csv", markers + "999999999,m0,0,0,0\n", "limit"},
       {"t.csv", "frame,id,x,y,z\n0,m0,0,0,0\n0,m1,100,0,0\n0,m2,200,0,0\n", "metres"},
       {"t.csv", "frame,id,x,y,z\n0,a,0,0,0\n0,b,1,0,0\n0,c,2,0,0\n", "no marker"},
       {"s.toml", "wnd = [1, 0, 0]" + shaken_rope, "wind"},
       {"s.toml", "integrator = \"leapfrog\"" + shaken_rope, "verlet"},
       {"s.toml", shaken_rope + "[[obstacles]]\ncentre = [0, 0]\n", "3 finite numbers"},
       {"s.toml", shaken_rope + "[[probes]]\npath = [[1, 0, 0, 0], [0, 0, 0, 0]]\n", "back in time"}}));
  place.write(file, content);
  const Run run = place.run(file == "s.toml" ? simulate : predict);
  CHECK(run.status == 2);
  CHECK_THAT(run.messages, ContainsSubstring(file) && ContainsSubstring(cause));
  CHECK_FALSE(std::filesystem::exists(place.path() / "out"));
}

TEST_CASE("limber calibrate replaces no input and no stranger's file") {
  const Workplace place;
  place.write("t.csv", "kept");
  place.write("guess.toml", "object = \"rope\"");
  place.write("notes.toml", "title = \"kept\"");
  place.write("new.html", "kept");
  const auto before = place.snapshot(".");
  const std::string out = GENERATE("t.csv", "guess.toml", "notes.toml", "new.toml");
  const Run run = place.run(
      with_markers({"calibrate", "t.csv", "--material", "guess.toml", "--overwrite", "--out", out}));
  CHECK_THAT(run.messages, ContainsSubstring("another name"));
  CHECK(place.snapshot(".") == before);
}

}  // namespace limber::test
