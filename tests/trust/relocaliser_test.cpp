#include "trackers/relocalisation/relocaliser.hpp"

#include "tests/catch.hpp"

namespace limber::test {
namespace {

/// A search whose hypotheses have given costs, at first and after a close fit.
struct ScriptedSearch final : tracking::Search {
  double amount = 1;
  double present = 1;
  std::vector<double> rough;
  std::vector<std::optional<double>> close;
  int proposals = 0;

  double sweep() override { return amount; }
  [[nodiscard]] double present_cost() const override { return present; }
  std::vector<double> propose() override {
    ++proposals;
    return rough;
  }
  std::optional<double> refine(std::size_t hypothesis) override { return close.at(hypothesis); }
};

std::optional<std::size_t> winner_of(ScriptedSearch& search) {
  return tracking::Relocaliser().rank(search, false).front().hypothesis;
}

TEST_CASE("The close fit decides between hypotheses, and a tie leaves the object where it is") {
  ScriptedSearch search;
  search.rough = {3, 0.2, 0.4};
  search.close = {3, 0.3, 0.1};
  CHECK(winner_of(search) == 2);
  search.close[2].reset();
  CHECK(winner_of(search) == 1);
  search.present = 0.3;
  CHECK_FALSE(winner_of(search));
}

TEST_CASE("A search that finds nothing is repeated ever less often, but at once when more shows") {
  ScriptedSearch search;
  search.amount = 0.4;
  tracking::Relocaliser relocaliser;
  const auto searches_in = [&](int frames) {
    search.proposals = 0;
    for (int frame = 0; frame < frames; ++frame) {
      static_cast<void>(relocaliser.rank(search, false));
      relocaliser.advance();
    }
    return search.proposals;
  };
  const int early = searches_in(32);
  const int late = searches_in(32);
  CHECK(late > 0);
  CHECK(late < early);
  search.amount = 1;
  CHECK(searches_in(1) == 1);
  search.amount = 0;
  CHECK(searches_in(32) == 0);
}

}  // namespace
}  // namespace limber::test
