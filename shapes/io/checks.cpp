#include "shapes/io/checks.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limber/error.hpp>

namespace limber::mesh_io {

void reject(std::string_view cause, std::string_view remedy) {
  throw InputError(fmt::format("{}. {}.", cause, remedy));
}

std::size_t checked_count(double value, std::size_t limit, std::string_view what) {
  if (value < 0 || value != std::floor(value)) {
    reject(fmt::format("the number of {} is given as {}", what, value));
  }
  if (value > static_cast<double>(limit)) {
    reject(fmt::format("{} {} are more than the limit of {}", value, what, limit), simplify);
  }
  return static_cast<std::size_t>(value);
}

}  // namespace limber::mesh_io
