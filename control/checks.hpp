#pragma once

#include <fmt/core.h>

#include <limber/error.hpp>

namespace limber::control {

inline void require_between(std::string_view name, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw InputError(fmt::format("the {} is {:g}: give {:g} to {:g}", name, value, least, most));
  }
}

}  // namespace limber::control
