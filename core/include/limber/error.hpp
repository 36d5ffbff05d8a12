#pragma once

#include <stdexcept>

namespace limber {

/// Input that limber cannot use. The message gives the cause and the remedy, and the file if there is one.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace limber
