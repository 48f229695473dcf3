// What a test does when this machine lacks something that the test needs.
#pragma once

#include <gtest/gtest.h>

#include <string_view>

namespace trine::test {

/// Whether $TRINE_REQUIRE names it, as in "cuda,vulkan,data".
bool is_required(std::string_view what);

}  // namespace trine::test

/// Ends the test: as a failure if `what` is required, and else as skipped.
#define SKIP_UNLESS_REQUIRED(what, reason)                        \
    do {                                                          \
        if (::trine::test::is_required(what)) FAIL() << (reason); \
        GTEST_SKIP() << (reason);                                 \
    } while (false)
