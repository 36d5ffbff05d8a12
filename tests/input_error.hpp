#pragma once

#include <limber/error.hpp>
#include <string>

namespace limber::test {

/// The message of the InputError that `action` throws.
template <typename Action>
std::string input_error(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace limber::test
