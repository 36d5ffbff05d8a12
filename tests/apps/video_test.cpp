#include <nlohmann/json.hpp>
#include <numbers>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "io/marking/mask_folder.hpp"
#include "io/results/outline_file.hpp"
#include "tests/apps/workplace.hpp"
#include "tests/catch.hpp"
#include "vision/recordings/formats.hpp"

namespace limber::test {
namespace {

/// cells.tif, a dim 16-bit stack of two discs that drift right, and mask.png, which labels them 5 and 300.
struct CellScene : Workplace {
  static constexpr int frames = 5;
  static constexpr int radius_px = 15;

  CellScene() {
    std::vector<cv::Mat> pages;
    for (int frame = 0; frame < frames; ++frame) {
      cv::Mat1w page(labels(frame).size());
      cv::RNG(frame + 1).fill(page, cv::RNG::NORMAL, 900, 10);
      cv::add(page, 400, page, labels(frame) != 0);
      pages.push_back(page);
    }
    cv::imwrite(path() / "cells.tif", pages);
    write_picture("mask.png", labels(0));
  }

  static cv::Mat1w labels(int frame) {
    cv::Mat1w image(90, 150, ushort{0});
    cv::circle(image, {35 + 2 * frame, 40}, radius_px, 5, cv::FILLED);
    cv::circle(image, {100 + 2 * frame, 50}, radius_px, 300, cv::FILLED);
    return image;
  }

  Run track(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"track", "cells.tif", "--out", "out"});
    return run(flags);
  }

  double overlap(int frame, int label, int true_label) const {
    const cv::Mat found =
        cv::imread(path() / cv::format("out/masks/%06d.png", frame), cv::IMREAD_UNCHANGED) == label;
    const cv::Mat truth = labels(frame) == true_label;
    return 1.0 * cv::countNonZero(found & truth) / cv::countNonZero(found | truth);
  }
};

TEST_CASE_METHOD(CellScene,
                 "--covariance adds each point's covariance, whose trace is its uncertainty squared") {
  REQUIRE(track({"--mask", "mask.png", "--covariance", "--model", GENERATE("levelset", "snake")}).status ==
          0);
  const Row last = table("out/points.csv").back();
  const auto number = [&](const char* column) { return std::stod(last.at(column)); };
  CHECK_THAT(std::sqrt(number("c_uu") + number("c_vv")), WithinAbs(number("uncertainty"), 1e-3));
  CHECK(number("c_uu") * number("c_vv") > number("c_uv") * number("c_uv"));
}

TEST_CASE_METHOD(CellScene, "track follows the labels of a stack and writes a result in two dimensions") {
  write("points.csv", "id,u,v,x,y,z\nnucleus,100,50,0,0,1\n");
  const Run run = track({"--mask", "mask.png", "--points", "points.csv", "--pixel-size", "0.5 µm", "--fps",
                         "2", GENERATE("--video", "--smooth")});
  INFO(run.messages);
  REQUIRE(run.status == 0);
  CHECK(overlap(4, 5, 5) > 0.85);
  CHECK(overlap(4, 300, 300) > 0.85);

  CHECK(read("out/points.csv")
            .starts_with("frame,id,object,u,v,visible,uncertainty\n0,nucleus,300,100.0000,50.0000,1,"));
  CHECK_THAT(std::stod(table("out/points.csv").at(4).at("u")), WithinAbs(108, 2));
  const Row last = table("out/frames.csv").at(2 * frames - 1);
  CHECK((last.at("object") == "300" && last.at("parent") == "0"));
  CHECK_THAT(std::stod(last.at("area_m2")), WithinRel(std::numbers::pi * 7.5e-6 * 7.5e-6, 0.15));
  CHECK_THAT(std::stod(last.at("speed_m_per_s")), WithinRel(2e-6, 0.3));
  CHECK(nlohmann::json::parse(read("out/outlines.geojson")).at("features").size() == 2 * frames);
  CHECK_FALSE(std::filesystem::exists(path() / "out/meshes"));
}

TEST_CASE_METHOD(CellScene, "boxes and clicks stand in for a mask, and are labelled in that order") {
  REQUIRE(track({"--click", "35,40", "--box", "80,30,41,41"}).status == 0);
  CHECK(overlap(4, 1, 300) > 0.85);
  CHECK(overlap(4, 2, 5) > 0.85);
}

TEST_CASE_METHOD(CellScene, "a mask for one later frame is a correction") {
  write_picture("first.png", labels(0) == 5);
  write_picture("later/frame_3.png", labels(3) == 300);
  write_picture("later/frame_9.png", labels(3) == 300);
  const Run run = track({"--mask", "first.png", "--masks", "later"});
  CHECK_THAT(run.messages, ContainsSubstring("masks up to frame 9"));
  CHECK(overlap(2, 255, 5) > 0.85);
  CHECK(overlap(4, 255, 300) > 0.85);
}

TEST_CASE_METHOD(CellScene, "masks take their numbers from the frames' files, which may count from 1") {
  for (const char* name : {"film/t01.png", "film/t02.png", "film/t03.png", "masks/cell7_2.png"}) {
    write_picture(name, labels(0) == 5);
  }
  const auto open = [&] {
    return io::MaskFolder(path() / "masks", open_stream(path() / "film", {}), {9}, true);
  };
  CHECK(open().files().begin()->first == 1);
  Frame frame;
  frame.color = labels(0);
  frame.index = 1;
  CHECK(cv::norm(open().read(frame), (labels(0) == 5) & 9) == 0);
  frame.index = 2;
  CHECK(open().read(frame).empty());
  write_picture("masks/0.png", labels(0));
  CHECK_THROWS_WITH(open(), ContainsSubstring("0.png: is named for no frame"));
}

TEST_CASE_METHOD(CellScene, "a bad call for video exits with 2, says why, and writes nothing") {
  write("space.csv", "id,x,y,z\n0,0,0,1\n");
  write_picture("unnamed/best.png", labels(1));
  write_picture("twice/1.png", labels(1));
  write_picture("twice/01.png", labels(1));
  write_picture("binary/1.png", labels(1) != 0);
  const std::vector<std::pair<std::vector<std::string>, std::string>> calls{
      {{}, "must be marked"},
      {{"--mask", "mask.png", "--click", "35,40"}, "must be marked"},
      {{"--masks", "mask.png"}, "must be marked in the first frame"},
      {{"--box", "10", "10", "20", "20"}, "10 belongs to no option"},
      {{"--box", "10,10,20"}, "--box 10,10,20 is no box"},
      {{"--box", "500,10,20,20"}, "150x90"},
      {{"--click", "35,900"}, "--click 35,900 is no pixel"},
      {{"--click", "35,40", "--click", "35,40"}, "finds no new object"},
      {{"--mask", "mask.png", "--pixel-size", "3 furlongs"}, "is not a length"},
      {{"--mask", "mask.png", "--pixel-size", "-1"}, "is not a length"},
      {{"--mask", "mask.png", "--down", "0,1,0"}, "--down is for objects tracked with depth"},
      {{"--mask", "mask.png", "--points", "space.csv"}, "space.csv: has positions in space"},
      {{"--mask", "mask.png", "--masks", "unnamed"}, "best.png: is named for no frame"},
      {{"--mask", "mask.png", "--masks", "twice"}, "the same as another mask"},
      {{"--mask", "mask.png", "--masks", "binary"}, "same label in both"},
      {{"--mask", "mask.png", "--object", "rope"}, "cells.tif: has no depth"},
      {{"--mask", "mask.png", "--object", "rope", "--smooth"}, "--smooth is for objects in ordinary video"},
  };
  for (const auto& [flags, words] : calls) {
    const Run run = track(flags);
    CHECK(run.status == 2);
    CHECK_THAT(run.messages, ContainsSubstring(words));
  }
  CHECK_FALSE(std::filesystem::exists(path() / "out"));
}

TEST_CASE_METHOD(ScratchFolder, "each hole is written into the smallest outline around it") {
  Result nested;
  Mesh& mesh = nested.mesh;
  mesh.vertices.resize(3, 16);
  int start = 0;
  for (const double half : {1, 4, 2, 3}) {
    const double side = half == 2 || half == 4 ? half : -half;  // Negative for a hole.
    mesh.vertices.middleCols<4>(start) << half, 0, -half, 0, 0, side, 0, -side, 0, 0, 0, 0;
    for (int corner = 0; corner < 4; ++corner) {
      mesh.segments.push_back({start + corner, start + (corner + 1) % 4});
    }
    start += 4;
  }
  Result line = nested;
  line.mesh.segments = {{0, 1}};
  io::OutlineFile file(path());
  file.add({.input = {}, .results = {nested, line, Result()}});
  file.file().close();

  const auto features = nlohmann::json::parse(read("outlines.geojson")).at("features");
  const auto expected = nlohmann::json::parse(R"([
    {"type": "MultiPolygon", "coordinates": [
      [[[4,0], [0,4], [-4,0], [0,-4], [4,0]], [[3,0], [0,-3], [-3,0], [0,3], [3,0]]],
      [[[2,0], [0,2], [-2,0], [0,-2], [2,0]], [[1,0], [0,-1], [-1,0], [0,1], [1,0]]]]},
    {"type": "LineString", "coordinates": [[1,0], [0,-1]]},
    {"type": "MultiPolygon", "coordinates": []}])");
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK((features.at(i).at("geometry") == expected[i]));
  }
}

TEST_CASE_METHOD(CellScene, "a result's masks go by frames, and a name that could mean either is refused") {
  for (const char* name :
       {"film/000001.png", "film/000002.png", "film/000003.png", "own/000002.png", "out/masks/000002.png"}) {
    write_picture(name, labels(0) == 5);
  }
  write("out/summary.json", R"({"program": "limber", "format_version": 1})");
  const RawStream film = open_stream(path() / "film", {});
  CHECK(io::MaskFolder(path() / "out/masks", film, {9}, true).files().begin()->first == 2);
  CHECK_THROWS_WITH(io::MaskFolder(path() / "own", film, {9}, true), ContainsSubstring("mask_000002.png"));
}

}  // namespace
}  // namespace limber::test
