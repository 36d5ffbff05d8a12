#include <limber/shapes/mesh_io.hpp>
#include <limber/trackers/shape_files.hpp>
#include <nlohmann/json.hpp>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "io/learning/landmark_files.hpp"
#include "shapes/mesh/geometry.hpp"
#include "tests/apps/workplace.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

/// Six ellipses that get longer: shapes/N.pts, and frames/N.png with mask.png.
struct OvalScene : Workplace {
  OvalScene() {
    for (int index = 0; index < 6; ++index) {
      std::string text = "version: 1\nn_points: 12\n{\n";
      for (int point = 0; point < 12; ++point) {
        text += cv::format("%.3f %.3f\n", landmark(index, point).x, landmark(index, point).y);
      }
      write(cv::format("shapes/%d.pts", index), text + "}\n");
      cv::Mat1b picture(100, 140);
      cv::RNG(index + 1).fill(picture, cv::RNG::NORMAL, 60, 3);
      cv::add(picture, 120, picture, mask(index));
      write_picture(cv::format("frames/%d.png", index), picture);
    }
    write_picture("mask.png", mask(0));
  }

  static cv::Point2d landmark(int index, int point) {
    return {60 + index + (30 + 2 * index) * std::cos(std::numbers::pi * point / 6),
            50 + 20 * std::sin(std::numbers::pi * point / 6)};
  }

  static cv::Mat1b mask(int index) {
    cv::Mat1b pixels(100, 140, uchar{0});
    cv::ellipse(pixels, {60 + index, 50}, {30 + 2 * index, 20}, 0, 0, 360, 255, cv::FILLED);
    return pixels;
  }

  LearnedShape learned_from(const std::string& source) const {
    const Run learning = run({"learn", source, "--out", "model.json", "--overwrite"});
    INFO(learning.messages);
    REQUIRE(learning.status == 0);
    return std::get<LearnedShape>(read_shape(path() / "model.json"));
  }

  void check_refused(const std::vector<std::string>& arguments, const std::string& file,
                     const std::string& cause) const {
    const auto before = snapshot("");
    const Run refused = run(arguments);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.messages, ContainsSubstring(file) && ContainsSubstring(cause));
    CHECK(snapshot("") == before);
  }
};

TEST_CASE_METHOD(OvalScene, "learn, fit and track go from examples to landmarks and mode weights") {
  if (GENERATE(false, true)) {
    std::filesystem::copy(path() / "frames", path() / "shapes/images");
  }
  CHECK(learned_from("shapes").looks.empty() != std::filesystem::exists(path() / "shapes/images"));
  CHECK(read("model_modes/mode01.png").starts_with("\x89PNG"));
  CHECK(nlohmann::json::parse(read("model.json")).at("format_version") == 1);

  REQUIRE(run({"fit", "frames/4.png", "--shape", "model.json", "--box", "24,28,80,44", "--out", "4.pts"})
              .status == 0);
  CHECK((io::read_pts(path() / "4.pts") - io::read_pts(path() / "shapes/4.pts")).colwise().norm().mean() < 2);

  REQUIRE(run({"track", "frames", "--object", "landmarks", "--shape", "model.json", "--mask", "mask.png",
               "--out", "out"})
              .status == 0);
  CHECK_THAT(std::stod(table("out/points.csv").at(5 * 12).at("u")), WithinAbs(landmark(5, 0).x, 2));
  const std::vector<Row> parameters = table("out/parameters.csv");
  REQUIRE((parameters.size() == 6 * 5 && parameters[4].at("name") == "mode1"));
  CHECK(std::abs(std::stod(parameters[4].at("value")) - std::stod(parameters[29].at("value"))) > 2);
}

TEST_CASE_METHOD(OvalScene, "learn reads tables, masks, meshes and results") {
  const LearnedShape expected = learned_from("shapes");
  const double spread = expected.modes.col(0).norm() / std::sqrt(12);
  const auto spread_of = [](const LearnedShape& shape) {
    return shape.modes.col(0).norm() / std::sqrt(shape.mean.vertices.cols());
  };
  SECTION("one table, as a spreadsheet saves it, in any order") {
    std::string text = "\xEF\xBB\xBFOvals\r\nID;Example;X;Y\r\n";
    for (int row = 71; row >= 0; --row) {
      const cv::Point2d point = landmark(row % 6, row / 6);
      text += cv::format("%d;e%d;%.3f;%.3f\r\n", row / 6, row % 6, point.x, point.y);
    }
    std::ranges::replace(text, '.', ',');
    write("all.csv", text);
    CHECK(largest_distance(learned_from("all.csv").mean.vertices, expected.mean.vertices) < 1e-5);
  }
  SECTION("masks beside their pictures") {
    for (int index = 0; index < 6; ++index) {
      write_picture(cv::format("frames/%d_mask.png", index), mask(index));
    }
    const LearnedShape shape = learned_from("frames");
    CHECK_THAT(spread_of(shape), WithinRel(spread, 0.25));
    CHECK_FALSE(shape.looks.empty());
  }
  SECTION("meshes") {
    for (int index = 0; index < 4; ++index) {
      const Mesh mesh = box(3 + index, 2, 1);
      write_vtu(write(cv::format("meshes/%d.vtu", index), ""), mesh, std::vector<bool>(mesh.vertices.cols()));
    }
    const LearnedShape shape = learned_from("meshes");
    CHECK((shape.dimensions == 3 && shape.modes.cols() == 1 && shape.mean.triangles.size() == 12));
    check_refused({"fit", "frames/0.png", "--shape", "model.json", "--box", "30,30,60,40", "--out", "0.pts"},
                  "model.json", "3D");
    check_refused({"track", "frames", "--object", "landmarks", "--shape", "model.json", "--mask", "mask.png",
                   "--out", "out"},
                  "model.json", "3D");
  }
  SECTION("a result") {
    const std::string object = GENERATE("outline", "landmarks");
    REQUIRE(run({"track", "frames", "--object", object, "--shape", "model.json", "--mask", "mask.png",
                 "--out", "out"})
                .status == 0);
    CHECK_THAT(spread_of(learned_from("out")), WithinRel(spread, 0.35));
  }
}

TEST_CASE_METHOD(OvalScene, "a .pts file reads alike however it was saved") {
  const std::string text = GENERATE("version: 1\nn_points: 2\n{\n1.5 2\n3 -4.25\n}\n",
                                    "\xEF\xBB\xBF// c\r\nN_POINTS:2\r\n{\r\n 1,5\t2\r\n\r\n3\t-4,25\r\n}",
                                    "1.5,2\n3,-4.25", "1,5;2\n3;-4,25\n", "1.5, 2\n3, -4.25\n");
  CHECK(io::read_pts(write("a.pts", text)) == to_points({{1.5, 2, 0}, {3, -4.25, 0}}));
}

TEST_CASE_METHOD(OvalScene, "learn and fit refuse bad input by its file, and change nothing") {
  const std::vector<std::string> learn{"learn", "shapes", "--out", "model.json"};
  const std::vector<std::string> fit{"fit",   "frames/0.png", "--shape", "model.json",
                                     "--box", "30,30,60,40",  "--out",   "shapes/0.pts"};
  SECTION("differing counts") {
    write("shapes/3.pts", "1 2\n3 4\n5 7\n");
    check_refused(learn, "3.pts", "has 3 points");
  }
  SECTION("a file cut short") {
    write("shapes/3.pts", read("shapes/3.pts").substr(0, 54));
    check_refused(learn, "3.pts", "lists");
  }
  SECTION("too few examples") {
    write("few/a.pts", read("shapes/0.pts"));
    check_refused({"learn", "few", "--out", "model.json"}, "few", "1 examples");
  }
  SECTION("an output that is an input") {
    check_refused({"learn", "shapes", "--out", "shapes/0.pts", "--overwrite"}, "0.pts",
                  "not even --overwrite");
  }
  SECTION("earlier outputs") {
    learned_from("shapes");
    check_refused(learn, "model.json", "--overwrite");
    check_refused(fit, "0.pts", "--overwrite");
  }
  SECTION("a damaged or a later model") {
    learned_from("shapes");
    nlohmann::json model = nlohmann::json::parse(read("model.json"));
    const auto [key, value] = GENERATE(std::pair<std::string, nlohmann::json>{"format_version", 2},
                                       std::pair<std::string, nlohmann::json>{"modes", {{1, 2}}},
                                       std::pair<std::string, nlohmann::json>{"triangles", {{0, 1, 99}}},
                                       std::pair<std::string, nlohmann::json>{"mean", "none"});
    model[key] = value;
    write("model.json", model.dump());
    check_refused(fit, "model.json", key == "format_version" ? "newer" : "again");
  }
}

TEST_CASE_METHOD(OvalScene, "the eye template finds the lids and the iris of a drawn eye") {
  const cv::Point2d iris(86, 47);
  cv::Mat1b picture(100, 160);
  cv::RNG(1).fill(picture, cv::RNG::NORMAL, 140, 4);
  for (int v = 0; v < picture.rows; ++v) {
    for (int u = 0; u < picture.cols; ++u) {
      if (const double arch = 1 - std::pow((u - 80) / 40.0, 2); v > 50 - 20 * arch && v < 50 + 10 * arch) {
        picture(v, u) += cv::norm(cv::Point2d(u, v) - iris) < 16 ? -100 : 80;
      }
    }
  }
  write_picture("eye.png", picture);
  const std::string eye = LIMBER_DATA_DIR "/../examples/eye.yaml";
  REQUIRE(run({"fit", "eye.png", "--shape", eye, "--box", "38,34,86,30", "--out", "eye.pts"}).status == 0);
  const Points points = io::read_pts(path() / "eye.pts");
  CHECK_THAT(points.row(1).head(20).minCoeff(), WithinAbs(30.5, 1));
  CHECK_THAT(points.row(1).segment(20, 20).maxCoeff(), WithinAbs(60, 1));
  CHECK((points.col(60) - Eigen::Vector3d(iris.x, iris.y, 0)).norm() < 1.5);
  CHECK_THAT((points.col(61) - points.col(60)).norm(), WithinAbs(16, 1));
}

TEST_CASE_METHOD(OvalScene, "a template that makes no sense is refused with its place") {
  const auto message = [&](const std::string& text) {
    return input_error([&] { return read_shape(write("t.yaml", text)); });
  };
  CHECK_THAT(message("parts: []"), ContainsSubstring("t.yaml") && ContainsSubstring("format_version"));
  CHECK_THAT(message("format_version: 1\nparts:\n- {circle: [0, 0, 1], seek: edge}"),
             ContainsSubstring("line 3") && ContainsSubstring("seeks"));
  CHECK_THAT(message("format_version: 1\nparts:\n- {circle: [0, 0, r], outline: true}"),
             ContainsSubstring("part 1") && ContainsSubstring("\"r\""));
  CHECK_THAT(message("format_version: 1\nparts:\n- {circle: [0, 0, 1]}"), ContainsSubstring("outline"));
  CHECK_THAT(message("format_version: 1\nparts: ["), ContainsSubstring("YAML"));
}

TEST_CASE_METHOD(OvalScene, "a patch takes its whole box, and its displacement and strain are written") {
  cv::Mat1b print(30, 40);
  cv::RNG(1).fill(print, cv::RNG::UNIFORM, 0, 255);
  cv::resize(print, print, {160, 120}, 0, 0, cv::INTER_CUBIC);
  for (int index = 0; index < 3; ++index) {
    write_picture(cv::format("print/%d.png", index), print({10 - 2 * index, 10 + index, 140, 100}));
  }
  REQUIRE(run({"track", "print", "--object", "patch", "--box", "30,20,70,60", "--out", "out"}).status == 0);
  CHECK_THAT(std::stod(table("out/frames.csv").at(0).at("area_px2")), WithinRel(4200, 0.03));
  const Row last = table("out/strain.csv").back();
  CHECK(std::hypot(std::stod(last.at("du")) - 4, std::stod(last.at("dv")) + 2) < 0.02);
  CHECK(std::abs(std::stod(last.at("e_uu"))) < 1e-3);
}

}  // namespace
}  // namespace limber::test
