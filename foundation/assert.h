// Checks of Trine's own invariants. Bad input is never asserted: it throws InputError.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace trine {

[[noreturn]] inline void assertion_failed(const char* condition, const char* file, int line) {
    std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
    std::abort();
}

}  // namespace trine

/// Evaluated in builds with TRINE_ASSERTIONS, which the sanitizers imply. Other builds compile it and drop it.
#ifdef TRINE_ASSERTIONS
#define TRINE_ASSERT(...) ((__VA_ARGS__) ? void() : ::trine::assertion_failed(#__VA_ARGS__, __FILE__, __LINE__))
#else
#define TRINE_ASSERT(...) static_cast<void>(false && (__VA_ARGS__))
#endif
