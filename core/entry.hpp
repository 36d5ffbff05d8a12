#pragma once

/// Names a function whose libraries are slow to load, so that the program can find it in a module when it is
/// first called: see apps/modules. Its source must not share an object file with others.
#define LIMBER_ENTRY(function) extern "C" decltype(&(function)) const limber_entry_##function = &(function)
