#pragma once
#include <cstdlib>
#define TUNE(name, value)                                                                      \
  ([] {                                                                                        \
    static const double tuned_ = std::getenv(#name) ? std::atof(std::getenv(#name)) : (value); \
    return tuned_;                                                                             \
  }())
