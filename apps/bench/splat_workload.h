// Grids of copies of a captured scene, and rings of cameras around them.
#pragma once

#include "apps/bench/benchmarks.h"
#include "compute/queue.h"
#include "trine/camera.h"

namespace trine::bench {

struct Workload {
    const char* name;
    int columns, rows;
    float radius, eye_y, target_y;
    int width, height;
    float focal;
    int cameras = 8;
};

inline constexpr Workload hd_250k{"hd_250k", 1, 1, 1.5f, -1.2f, -0.35f, 1920, 1080, 1600};
inline constexpr Workload uhd_6m{"uhd_6m", 6, 4, 4, -2.2f, 0.6f, 3840, 2160, 3200};

Splats scene_of(const Workload& workload);
Camera camera_of(const Workload& workload, int index);

/// Throws unless the RGBA is that of the single-view renderer; for a robot, prefiltered and clamped. Returns the PSNR.
double check_picture(const Eigen::ArrayXf& rgba, const Splats& scene, const Camera& camera, Backend backend,
                     bool is_of_a_robot = false);

/// Each kernel's microseconds in one of the frames of `work`, when launches are timed one at a time.
void count_kernel_times(benchmark::State& state, Queue& queue, int frames, const std::function<void()>& work);

/// Caches a benchmark's set-up, since Google Benchmark calls it several times. A Stage is made from a workload and a
/// backend, and only the latest is kept.
template <class Stage>
Stage& stage_for(const Workload& workload, Backend backend) {
    static auto& stage = *new std::optional<Stage>;  // drivers may shut down before static destructors run
    static std::pair<const Workload*, Backend> made_from;
    if (!stage || made_from != std::pair(&workload, backend)) stage.emplace(workload, backend);
    made_from = {&workload, backend};
    return *stage;
}

}  // namespace trine::bench
