#include <iterator>
#include <limber/shapes/mesh_io.hpp>
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "tests/apps/workplace.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"

namespace limber::test {
namespace {

/// Holds a ball of radius 16 pixels in 16 bits, cut into 15 slices 3 pixels apart: ball.tif, slices/, and the
/// middle slice as disc.png.
class BallScene : public Workplace {
 public:
  static constexpr int slice_count = 15;

  BallScene() {
    std::vector<cv::Mat> slices;
    for (int z = 0; z < slice_count; ++z) {
      slices.push_back(slice(z));
      write_picture("slices/z" + std::to_string(z) + ".png", slices.back());
    }
    cv::imwritemulti(path() / "ball.tif", slices);
    write_picture("disc.png", slice(7));
  }

  static cv::Mat slice(int z) {
    cv::Mat1w picture(48, 56);
    picture.forEach([&](std::uint16_t& value, const int* at) {
      const double distance = std::hypot(at[1] - 30, at[0] - 24, 3 * (z - 7));
      value = static_cast<std::uint16_t>(1000 + 200 * std::clamp(16.5 - distance, 0.0, 1.0));
    });
    return picture;
  }

  /// Runs `limber segment`, with words parted by spaces.
  Run segment(const std::string& words) const {
    std::istringstream stream("segment " + words);
    return run({std::istream_iterator<std::string>(stream), {}});
  }

  double measure(const std::string& name) const {
    return nlohmann::json::parse(read("out/summary.json"))["measures"].at(name);
  }
};

}  // namespace

TEST_CASE("segment writes the mask, the polygon and the measures of a picture") {
  const BallScene scene;
  scene.write_picture("rough.png", BallScene::slice(3) > 1100);
  const std::string flags =
      GENERATE("--box 8,3,44,42", "--mask rough.png --model snake", "--circle 29,24,21 --force edge");
  REQUIRE(scene.segment("disc.png --pixel-size 2mm --out out " + flags).status == 0);
  CHECK_THAT(scene.measure("area_m2"), WithinRel(pi * 0.032 * 0.032, 0.04));
  const cv::Mat mask = cv::imread(scene / "out/masks/000000.png", cv::IMREAD_UNCHANGED);
  CHECK(cv::countNonZero(mask != (BallScene::slice(7) > 1100)) < 25);
  const auto ring = nlohmann::json::parse(
      scene.read("out/outlines.geojson"))["features"][0]["geometry"]["coordinates"][0][0];
  REQUIRE(ring.size() > 30);
  for (const auto& corner : ring) {
    REQUIRE_THAT(std::hypot(corner[0].get<double>() - 30, corner[1].get<double>() - 24), WithinAbs(16, 0.5));
  }
}

TEST_CASE("segment writes the masks, the surface and the measures of a stack") {
  const BallScene scene;
  for (int z = 0; z < BallScene::slice_count; ++z) {
    scene.write_picture("rough/" + std::to_string(z) + ".png", BallScene::slice(z == 7 ? 3 : 0) > 1100);
  }
  const std::string flags = GENERATE("ball.tif --circle 30,24,7,6",
                                     "slices --box 25,19,6,10,10,3 --model snake", "ball.tif --mask rough");
  REQUIRE(scene.segment(flags + " --pixel-size 1um --slice-spacing 3um --out out").status == 0);
  CHECK_THAT(scene.measure("volume_m3"), WithinRel(4 * pi / 3 * std::pow(16e-6, 3), 0.06));
  CHECK_THAT(volume_of(read_mesh(scene / "out/meshes/000000.vtu")),
             WithinRel(scene.measure("volume_m3"), 1e-3));
  CHECK(scene.snapshot("out/masks").size() == BallScene::slice_count);
}

TEST_CASE("segment refuses a wrong call, and leaves the earlier result as it was") {
  const BallScene scene;
  REQUIRE(scene.segment("disc.png --circle 30,24,9 --out out").status == 0);
  scene.write("torn.png", scene.read("disc.png").substr(0, 60));
  const auto before = scene.snapshot("out");
  const auto [words, complaint] = GENERATE(table<std::string, std::string>(
      {{"disc.png --circle 30,24,9", "--overwrite"},
       {"disc.png --mask out/masks/000000.png --overwrite", "is an input"},
       {"torn.png --circle 30,24,9 --overwrite", "torn.png"},
       {"missing.tif --circle 30,24,9 --overwrite", "missing.tif"},
       {"disc.png --overwrite", "marked in one way"},
       {"disc.png --box 1,2,3 --overwrite", "is no box"},
       {"disc.png --circle 30,24,7,9 --overwrite", "is no circle"},
       {"disc.png --circle 300,24,9 --overwrite", "disc.png: the start covers none"},
       {"disc.png --circle 30,24,9 --slice-spacing 2 --overwrite", "not a stack"},
       {"ball.tif --circle 30,24,9 --slice-spacing 2um --overwrite", "--pixel-size"},
       {"ball.tif --mask disc.png --overwrite", "one for each"}}));
  CAPTURE(words);
  const Run run = scene.segment(words + " --out out");
  CHECK(run.status == 2);
  CHECK_THAT(run.messages, ContainsSubstring(complaint));
  CHECK(scene.snapshot("out") == before);
}

}  // namespace limber::test
