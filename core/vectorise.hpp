#pragma once

/// Compiles a function twice, and lets the loader pick the version with wide fused instructions where the
/// processor has them, so that one binary runs on any x86-64. Sanitizers start too late for the loader.
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define LIMBER_VECTORISED __attribute__((target_clones("fma", "default")))
#else
#define LIMBER_VECTORISED
#endif
