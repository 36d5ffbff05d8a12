#include "apps/commands/commands.hpp"

#include <iostream>
#include <limber/trackers/tracker.hpp>
#include <sstream>

#include "tests/catch.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;

struct Printed {
  int status = 0;
  std::string out;
  std::string messages;

  /// The number that follows the first `label` after `section`.
  [[nodiscard]] double number(const std::string& label, const std::string& section = "") const {
    const std::size_t place = out.find(label, out.find(section));
    REQUIRE(place != std::string::npos);
    return std::stod(out.substr(place + label.size()));
  }
};

Printed run_limber(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream messages;
  std::streambuf* const earlier_out = std::cout.rdbuf(out.rdbuf());
  std::streambuf* const earlier_messages = std::cerr.rdbuf(messages.rdbuf());
  const int status = apps::run_command_line(arguments);
  std::cout.rdbuf(earlier_out);
  std::cerr.rdbuf(earlier_messages);
  return {status, out.str(), messages.str()};
}

}  // namespace

TEST_CASE("limber demo records, tracks and measures, and replaces itself only when told to") {
  const ScratchFolder folder;
  const Printed demo = run_limber({"demo", "--out", folder.path(), "--frames", "24"});
  REQUIRE(demo.status == 0);
  CHECK(demo.number("truth:") < demo.number("would give") / 2);
  CHECK_THAT(demo.messages, ContainsSubstring(folder / "report.html"));
  CHECK(fs::exists(folder / "report.html"));
  CHECK(fs::exists(folder / "recording/depth/000023.png"));

  const Printed refused = run_limber({"demo", "--out", folder.path()});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.messages, ContainsSubstring("--overwrite"));

  folder.write("recording/notes.txt", "mine");
  CHECK(run_limber({"demo", "--out", folder.path(), "--frames", "2", "--overwrite"}).status == 0);
  CHECK_FALSE(fs::exists(folder / "recording/depth/000002.png"));
  CHECK(folder.read("recording/notes.txt") == "mine");
}

TEST_CASE("limber demo never replaces a user's recording") {
  const ScratchFolder folder;
  folder.write("recording/color/000000.png", "mine");
  CHECK(run_limber({"demo", "--out", folder.path(), "--overwrite"}).status == 2);
  CHECK(folder.read("recording/color/000000.png") == "mine");
}

TEST_CASE("limber demo names the objects on offer, and writes nothing for another") {
  const ScratchFolder folder;
  const Printed demo = run_limber({"demo", "--out", folder / "out", "--object", "jelly"});
  CHECK(demo.status == 2);
  CHECK_THAT(demo.messages, ContainsSubstring("rope"));
  CHECK_FALSE(fs::exists(folder / "out"));
}

TEST_CASE("limber benchmark has a row for every kind") {
  const Printed benchmark = run_limber({"benchmark", "--frames", "2", "--physics", "none"});
  REQUIRE(benchmark.status == 0);
  for (const ObjectKind& kind : object_kinds()) {
    if (!kind.needs_depth) {
      continue;
    }
    CHECK(benchmark.number("none", std::string(kind.name)) > 0);
  }
}

TEST_CASE("limber benchmark measures the physics asked for") {
  const Printed benchmark =
      run_limber({"benchmark", "--frames", "30", "--physics", "rod", "--seed", "7", "--json"});
  REQUIRE(benchmark.status == 0);
  CHECK_THAT(benchmark.out, ContainsSubstring(R"("object": "rope")") && !ContainsSubstring("cloth"));
  CHECK(benchmark.number(R"("seed":)") == 7);
  CHECK(benchmark.number(R"("mean":)") < benchmark.number(R"("still":)") / 2);
  CHECK(benchmark.number(R"("total":)") >= benchmark.number(R"("register":)"));

  const Printed refused = run_limber({"benchmark", "--physics", "magic"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.messages, ContainsSubstring("rod or none"));
}

}  // namespace limber::test
