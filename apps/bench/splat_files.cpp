// splat/load_ply_6m: one load of a PLY of degree 3 from the page cache. The file takes 1.5 GB in $TMPDIR meanwhile.
#include <unistd.h>

#include <fstream>

#include "apps/bench/benchmarks.h"
#include "foundation/error.h"
#include "splatting/arrays.h"
#include "trine/splat_files.h"

namespace trine::bench {
namespace {

namespace fs = std::filesystem;
using Eigen::Vector3f;

constexpr std::size_t splat_count = 6'000'000;

/// Differs from splat to splat, so that a row in the wrong place shows.
Vector3f pattern(std::size_t i) { return Vector3f(float(i % 1009), float(i % 1013), float(i % 1019)) / 1024; }

class ScratchPly {
public:
    ScratchPly() {
        Splats splats = splatting::allocate_splats(splat_count, Splats::highest_degree);
        splatting::for_each_index(splat_count, [&](std::size_t i) {
            splats.means[i] = pattern(i);
            splats.scales[i] = 0.01f * (pattern(i + 1).array() + 0.1f);
            splats.rotations[i].coeffs() = pattern(i + 2).homogeneous().normalized();
            splats.opacities[i] = pattern(i + 3).x();
            std::ranges::fill(splatting::harmonics_of(splats, i), -pattern(i));
        });
        save_splats(splats, path);
    }
    ScratchPly(const ScratchPly&) = delete;
    ScratchPly& operator=(const ScratchPly&) = delete;
    ~ScratchPly() {
        std::error_code ignored;
        fs::remove(path, ignored);
    }

    const fs::path path = fs::temp_directory_path() / fmt::format("trine-bench-{}.ply", getpid());
};

void check(const Splats& splats) {
    if (splats.size() != splat_count) throw make_error("{} splats were loaded", splats.size());
    splatting::for_each_index(splat_count, [&](std::size_t i) {
        if (splats.means[i] == pattern(i) && splatting::harmonics_of(splats, i).back() == -pattern(i)) return;
        throw make_error("splat {} is not the one that was saved", i);
    });
}

void reset_peak_memory() { std::ofstream("/proc/self/clear_refs") << 5; }

/// The whole process's, in resident bytes.
double peak_memory() {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kibibytes;
    }
    return 1024 * kibibytes;
}

void load_ply(benchmark::State& state) {
    const ScratchPly ply;
    reset_peak_memory();
    while (state.KeepRunning()) {
        const SplatFile file = load_splats(ply.path);
        state.PauseTiming();
        check(file.splats);
        state.ResumeTiming();
    }
    const std::size_t size = fs::file_size(ply.path);
    state.SetBytesProcessed(state.iterations() * std::int64_t(size));
    state.counters["peak_memory"] = peak_memory();
    state.counters["memory_over_size"] = peak_memory() / double(size);
}

}  // namespace

void add_splat_file_benchmarks() { add("splat/load_ply_6m", load_ply); }

}  // namespace trine::bench
