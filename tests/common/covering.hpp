#pragma once

#include <cstdlib>
#include <numeric>
#include <set>
#include <vector>

#include "tests/catch.hpp"

#if LIMBER_CATCH_VERSION >= 3
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

namespace limber::test {

enum class Coverage {
  thinned,  ///< Each kind's default, and a quarter of the other models. With LIMBER_ALL_MODELS set, all.
  whole,
};

/// Makes the calling test case run once for each of some trials. Its name decides which quarter it gets, so
/// that together the test cases cover every model several times.
template <typename Trial>
const Trial& each_of(const std::vector<Trial>& trials, Coverage coverage) {
  constexpr std::size_t shares = 4;
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  const std::size_t share = std::accumulate(name.begin(), name.end(), std::size_t{0}) % shares;
  const bool takes_all = coverage == Coverage::whole || std::getenv("LIMBER_ALL_MODELS") != nullptr;
  std::vector<std::size_t> places;
  std::set<std::string> kinds;
  for (std::size_t place = 0; place < trials.size(); ++place) {
    if (kinds.insert(trials[place].options.object).second || takes_all || place % shares == share) {
      places.push_back(place);
    }
  }
  return trials.at(GENERATE_COPY(from_range(places)));
}

}  // namespace limber::test
