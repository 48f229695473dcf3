// What the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>

#include "compute/device.h"

namespace trine::bench {

/// Outside data, under $TRINE_DATA or else ../shared.
std::filesystem::path data_file(const std::string& name);

/// Registers a benchmark in wall time. If it throws, it is reported as skipped, with the reason.
void add(const std::string& name, const std::function<void(benchmark::State&)>& body);

/// Throws for software Vulkan.
void require_real(const DeviceInfo& device);

/// On a GPU, repeats the work until its clocks have risen.
void warm_up(Backend backend, const std::function<void()>& work);

void add_camera_benchmarks();
void add_gyro_benchmarks();
void add_physics_benchmarks();
void add_plasma_benchmarks();
void add_rollout_benchmarks();
void add_screen_benchmarks();
void add_sort_benchmarks();
void add_splat_benchmarks();
void add_splat_budget_benchmarks();
void add_splat_file_benchmarks();
void add_splat_motion_benchmarks();
void add_training_benchmarks();

}  // namespace trine::bench
