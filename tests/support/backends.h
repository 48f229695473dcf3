// Runs a test once on each backend.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compute/queue.h"
#include "tests/support/required.h"

namespace trine::test {

/// Skips a backend that this machine lacks, unless $TRINE_REQUIRE names it, as in "cuda,vulkan".
class OnBackend : public ::testing::TestWithParam<Backend> {
protected:
    void SetUp() override;

    std::shared_ptr<Device> device;
    std::unique_ptr<Queue> queue;
};

/// Treats a device that cuts long kernels short as missing.
class LongKernelTest : public OnBackend {
protected:
    void SetUp() override {
        OnBackend::SetUp();
        if (device && device->info().caps_loops) SKIP_UNLESS_REQUIRED("vulkan", "needs lavapipe 25 or newer");
    }
};

using PhysicsTest = LongKernelTest;

/// Returns the figure, and notes it for --gtest_output.
inline double measured(const std::string& what, double value) {
    ::testing::Test::RecordProperty(what, fmt::format("{:.4g}", value));
    return value;
}

/// Matches a callable that throws E with `text` in its message.
template <class E>
auto throws(const std::string& text) {
    return ::testing::ThrowsMessage<E>(::testing::HasSubstr(text));
}

}  // namespace trine::test

#define ON_EVERY_BACKEND(Suite)                                                                        \
    INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(Backend::cpu, Backend::vulkan, Backend::cuda), \
                             [](const auto& test) { return std::string(name_of(test.param)); })
