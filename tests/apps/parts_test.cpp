#include <csignal>

#include "apps/console.hpp"
#include "apps/track/interrupt.hpp"
#include "io/folders/text_output.hpp"
#include "io/report/even_sample.hpp"
#include "io/results/tables.hpp"
#include "io/results/time_histogram.hpp"
#include "tests/catch.hpp"

namespace limber::io {
namespace {

TEST_CASE("a user's text stays one cell, and no formula") {
  CHECK(csv_cell("tip") == "tip");
  CHECK(csv_cell("-3") == "-3");
  CHECK(csv_cell("a,\"b\"") == R"("a,""b""")");
  CHECK(csv_cell("=1+2") == "\"'=1+2\"");
}

TEST_CASE("quantiles of time are right to a thousandth") {
  TimeHistogram times;
  CHECK(times.quantile_ms(0.5) == 0);
  for (int milliseconds = 200; milliseconds > 0; --milliseconds) {
    times.add(milliseconds);
  }
  CHECK_THAT(times.quantile_ms(0.5), WithinRel(100, 0.001));
  CHECK_THAT(times.quantile_ms(0.99), WithinRel(198, 0.001));
}

TEST_CASE("a sample is even, spans the stream and keeps to its limits") {
  const std::size_t length = GENERATE(301, 1000, 4321);
  const bool length_is_known = GENERATE(true, false);
  const std::size_t most_bytes = GENERATE(100, 10000);
  EvenSample sample(length_is_known ? std::optional(length) : std::nullopt,
                    {.items = 300, .bytes = most_bytes});
  for (std::size_t index = 0; index < length; ++index) {
    if (sample.wants(index)) {
      sample.add(std::to_string(10000 + index));  // Five bytes.
    }
  }
  const std::vector<std::string>& items = sample.items();
  const std::size_t most_items = std::min<std::size_t>(300, most_bytes / 5);
  CHECK(items.size() <= most_items);
  CHECK(items.size() >= most_items / 2);
  const std::size_t stride = std::stoul(items.at(1)) - 10000;
  std::vector<std::string> expected;
  for (std::size_t index = 0; index < length; index += stride) {
    expected.push_back(std::to_string(10000 + index));
  }
  CHECK(items == expected);
}

TEST_CASE("progress gives the rate and the time left") {
  CHECK(apps::describe_progress(50, 200, 25) ==
        "[######------------------] 50/200 frames, 2.0 frames/s, 1:15 left");
  CHECK(apps::describe_progress(50, std::nullopt, 25) == "50 frames, 2.0 frames/s");
}

TEST_CASE("a full disk is an error") {
  TextOutput output("/dev/full");
  output.write("a row\n");
  CHECK_THROWS_WITH(output.close(), ContainsSubstring("cannot write /dev/full"));
}

TEST_CASE("Ctrl-C asks a run to stop") {
  const apps::InterruptGuard guard;
  CHECK_FALSE(apps::InterruptGuard::stop_requested());
  std::raise(SIGINT);
  CHECK(apps::InterruptGuard::stop_requested());
}

}  // namespace
}  // namespace limber::io
