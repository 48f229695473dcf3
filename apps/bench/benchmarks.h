// What the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>

namespace trine::bench {

/// Outside data, under $TRINE_DATA or else ../shared.
std::filesystem::path data_file(const std::string& name);

/// Registers a benchmark in wall time. If it throws, it is reported as skipped, with the reason.
void add(const std::string& name, const std::function<void(benchmark::State&)>& body);

void add_physics_benchmarks();

}  // namespace trine::bench
