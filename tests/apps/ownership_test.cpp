// No command removes or replaces a file that is not limber's own.

#include <filesystem>

#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

using Words = std::vector<std::string>;

/// A scene in which each command that writes a folder can run.
struct Writers : RopeScene {
  Writers() {
    write("scene.toml", "object = 'rope'\nduration_s = 0.04\n[shape]\npoints = [[0, 0, 0], [0.3, 0, 0]]\n");
    for (int frame = 0; frame < 4; ++frame) {
      write(
          cv::format("shapes/%d.pts", frame),
          cv::format("version: 1\nn_points: 4\n{\n0 0\n%d 0\n9 %d\n0 9\n}\n", 9 + frame, 9 + frame * frame));
    }
  }

  [[nodiscard]] Run overwrite(Words call) const {
    call.emplace_back("--overwrite");
    return run(call);
  }

  [[nodiscard]] std::map<std::string, std::string> files_in(const std::string& folder) const {
    auto files = snapshot(folder);
    std::erase_if(files, [&](const auto& file) {
      return file.first.find(".limber-") != std::string::npos || is_directory(path() / folder / file.first);
    });
    return files;
  }
};

const Words tracking{"track",    "recording", "--object", "rope",  "--mask",
                     "mask.png", "--end",     "1",        "--out", "out"};

Words each_writer() {
  return GENERATE(
      Words(tracking), Words{"track", "recording/color", "--mask", "mask.png", "--end", "1", "--out", "out"},
      Words{"convert", "recording", "--end", "1", "--out", "out"},
      Words{"segment", "mask.png", "--box", "20,20,200,60", "--out", "out"},
      Words{"simulate", "scene.toml", "--out", "out"}, Words{"demo", "--frames", "2", "--out", "out"},
      Words{"learn", "shapes", "--out", "out/model.json"});
}

TEST_CASE_METHOD(Writers,
                 "--overwrite leaves every file that the earlier run did not write, whatever its name") {
  const Words call = each_writer();
  INFO(call.front());
  REQUIRE(run(call).status == 0);
  const Words names{"forces.csv",
                    "parameters.csv",
                    "strain.csv",
                    "overlay.mp4",
                    "result.mcap",
                    "grippers.csv",
                    "learned_material.toml",
                    "masks/mine.png",
                    "model_modes/mode09.png",
                    "recording/notes.txt"};
  for (const std::string& name : names) {
    write("out/" + name, "mine");
  }
  const Run again = overwrite(call);
  INFO(again.messages);
  CHECK(again.status == 0);
  for (const std::string& name : names) {
    CHECK(read("out/" + name) == "mine");
  }
}

TEST_CASE_METHOD(Writers,
                 "a user's file under a name of limber's is never replaced, also where limber's once was") {
  const Words call = each_writer();
  INFO(call.front());
  REQUIRE(run(call).status == 0);
  for (const auto& [name, content] : files_in("out")) {
    INFO(name);
    write("out/" + name, "mine");
    CHECK(overwrite(call).status == 2);
    CHECK(read("out/" + name) == "mine");
    write("out/" + name, content);
  }
}

TEST_CASE_METHOD(Writers, "a recording that a program wrote is no conversion, though it has the same files") {
  std::filesystem::copy(path() / "recording", path() / "out", std::filesystem::copy_options::recursive);
  const auto before = snapshot("out");
  CHECK(overwrite({"convert", "recording", "--out", "out"}).status == 2);
  CHECK((snapshot("out") == before));
}

TEST_CASE_METHOD(Writers, "a result and a conversion share a folder, and each replaces only itself") {
  REQUIRE(run({"convert", "recording", "--out", "out"}).status == 0);
  REQUIRE(run(tracking).status == 0);
  CHECK(overwrite(tracking).status == 0);
  CHECK(overwrite({"convert", "recording", "--end", "0", "--out", "out"}).status == 0);
  CHECK(snapshot("out/color").size() == 1);
  CHECK(table("out/frames.csv").size() == 2);
}

TEST_CASE_METHOD(Writers, "a result of format version 1 is replaced whole, and what lies beside it stays") {
  const std::string stored = GENERATE("rope", "patch", "killed", "segment", "simulate");
  INFO(stored);
  std::filesystem::copy(LIMBER_DATA_DIR "/results/format_1/" + stored, path() / "out",
                        std::filesystem::copy_options::recursive);
  const Words mine{"forces.csv", "parameters.csv", "result.mcap", "learned_material.toml", "grippers.csv"};
  for (const std::string& name : mine) {
    write("out/" + name, "mine");
  }
  const Words call{"segment", "mask.png", "--box", "20,20,200,60", "--out", "out"};
  CHECK_THAT(run(call).messages, ContainsSubstring("holds an earlier result"));
  REQUIRE(overwrite(call).status == 0);

  auto left = files_in("out");
  for (const std::string& name : mine) {
    CHECK(left.extract(name).mapped() == "mine");
  }
  CHECK(left.size() == 3);  // The summary, the mask and the outline.
}

}  // namespace
}  // namespace limber::test
