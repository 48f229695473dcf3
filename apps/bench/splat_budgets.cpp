// budget/<way>/<percent>/<backend>: a frame of hd_250k with some of its splats, from views that no ranking has seen.
// budget/1ms/<backend>: a frame of uhd_6m, with that much time.
// gaze/<way>/<backend>: a frame of uhd_6m, whole, with a gaze at its middle, or with a budget of 10%.
#include <numbers>
#include <numeric>
#include <random>

#include "apps/bench/splat_workload.h"
#include "foundation/stopwatch.h"
#include "splatting/arrays.h"
#include "splatting/render/rasteriser.h"

namespace trine::bench {
namespace {

using Pixels = Eigen::Array4Xf;

/// Two wider rings, one higher and one lower than the workload's own.
std::vector<Camera> ranking_views(const Workload& workload) {
    std::vector<Camera> views;
    for (const float height : {0.6f, 1.4f}) {
        Workload ring = workload;
        ring.radius *= 1.2f;
        ring.eye_y *= height;
        ring.cameras = 12;
        for (int index = 0; index < ring.cameras; ++index) views.push_back(camera_of(ring, index));
    }
    return views;
}

class BudgetStage {
public:
    BudgetStage(const Workload& given, Backend backend)
        : queue(open_queue({.backend = backend})), workload(given), scene(scene_of(given)), ranked(*queue) {
        require_real(queue->device().info());
        ranked.add(scene);
        const Stopwatch watch;
        ranked.rank(ranking_views(workload));
        ranking_seconds = watch.seconds();
    }

    void time(benchmark::State& state, splatting::Rasteriser& rasteriser, const RenderOptions& options) const {
        const auto orbit = [&] {
            for (int index = 0; index < workload.cameras; ++index)
                rasteriser.render(camera_of(workload, index), options);
            rasteriser.finish();
        };
        orbit();
        warm_up(queue->device().info().backend, orbit);
        while (state.KeepRunningBatch(workload.cameras)) orbit();
        state.counters["fraction"] = rasteriser.fraction();
        count_kernel_times(state, *queue, workload.cameras, orbit);
    }

    /// Against the whole scene: the mean over the cameras of each pixel's squared error in colour.
    const Eigen::ArrayXf& errors(const std::string& name, splatting::Rasteriser& rasteriser,
                                 const RenderOptions& options) {
        Eigen::ArrayXf& sum = errors_[name];
        if (sum.size() > 0) return sum;
        sum = Eigen::ArrayXf::Zero(Eigen::Index(workload.width) * workload.height);
        for (int index = 0; index < workload.cameras; ++index) {
            sum += (draw(rasteriser, index, options) - draw(ranked, index, {}))
                       .topRows<3>()
                       .square()
                       .colwise()
                       .mean()
                       .transpose();
        }
        return sum /= float(workload.cameras);
    }

    std::unique_ptr<Queue> queue;
    const Workload& workload;
    Splats scene;
    splatting::Rasteriser ranked;
    double ranking_seconds = 0;

private:
    Pixels draw(splatting::Rasteriser& rasteriser, int index, const RenderOptions& options) const {
        rasteriser.render(camera_of(workload, index), options);
        Pixels rgba(4, Eigen::Index(workload.width) * workload.height);
        rasteriser.read(Layer::rgba, {rgba.data(), std::size_t(rgba.size())});
        return rgba.min(1);
    }

    std::map<std::string, Eigen::ArrayXf> errors_;
};

double psnr_of(double squared_error) { return -10 * std::log10(squared_error); }

/// A baseline, which drops splats without merging them. Ties fall at random.
Splats first_by(Splats splats, double fraction, bool by_opacity) {
    std::vector<std::size_t> order(splats.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937());
    if (by_opacity) std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return splats.opacities[i]; });
    std::vector<char> is_kept(splats.size());
    for (const std::size_t i : std::span(order).first(std::size_t(fraction * double(order.size())))) is_kept[i] = 1;
    splatting::keep_if(splats, [&](std::size_t i) { return is_kept[i] != 0; });
    return splats;
}

void with_budget(benchmark::State& state, const std::string& way, double fraction, Backend backend) {
    auto& stage = stage_for<BudgetStage>(hd_250k, backend);
    splatting::Rasteriser other(*stage.queue);
    if (way == "around") other.add(stage.scene);
    if (way == "random" || way == "opacity") other.add(first_by(stage.scene, fraction, way == "opacity"));
    splatting::Rasteriser& rasteriser = way == "ranked" ? stage.ranked : other;
    const RenderOptions options{.budget = {way == "ranked" || way == "around" ? fraction : 1}};
    stage.time(state, rasteriser, options);
    state.counters["psnr"] =
        psnr_of(stage.errors(fmt::format("{} {}", way, fraction), rasteriser, options).cast<double>().mean());
    state.counters["ranking_seconds"] = stage.ranking_seconds;
}

void with_gaze(benchmark::State& state, const std::string& way, const RenderOptions& options, Backend backend) {
    auto& stage = stage_for<BudgetStage>(uhd_6m, backend);
    stage.time(state, stage.ranked, options);
    const Eigen::ArrayXf& errors = stage.errors(way, stage.ranked, options);
    const auto psnr_between = [&](double min_degrees, double max_degrees) {
        const auto in_pixels = [](double degrees) { return uhd_6m.focal * std::tan(degrees * std::numbers::pi / 180); };
        const double least = in_pixels(min_degrees), most = in_pixels(max_degrees);
        double sum = 0, pixels = 0;
        for (int i = 0; i < errors.size(); ++i) {
            const auto [y, x] = std::div(i, uhd_6m.width);
            const double reach = Eigen::Vector2d(x + 0.5 - uhd_6m.width / 2.0, y + 0.5 - uhd_6m.height / 2.0).norm();
            if (reach < least || reach >= most) continue;
            sum += errors[i];
            ++pixels;
        }
        return psnr_of(sum / pixels);
    };
    state.counters["fovea_psnr"] = psnr_between(0, Gaze().radius);
    state.counters["periphery_psnr"] = psnr_between(Gaze().radius, 90);
    state.counters["beyond_18_degrees_psnr"] = psnr_between(18, 90);
    state.counters["ranking_seconds"] = stage.ranking_seconds;
}

}  // namespace

void add_splat_budget_benchmarks() {
    const std::map<std::string, RenderOptions> gazes{
        {"whole", {}}, {"foveated", {.gaze = Gaze()}}, {"tenth", {.budget = {0.1}}}};
    for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
        for (const char* way : {"ranked", "around", "random", "opacity"}) {
            for (const int percent : {50, 25, 10}) {
                add(fmt::format("budget/{}/{}/{}", way, percent, name_of(backend)),
                    [=](benchmark::State& state) { with_budget(state, way, percent / 100.0, backend); });
            }
        }
        for (const auto& way : gazes) {
            add(fmt::format("gaze/{}/{}", way.first, name_of(backend)),
                [=](benchmark::State& state) { with_gaze(state, way.first, way.second, backend); });
        }
        add(fmt::format("budget/1ms/{}", name_of(backend)), [=](benchmark::State& state) {
            auto& stage = stage_for<BudgetStage>(uhd_6m, backend);
            stage.time(state, stage.ranked, {.budget = {.seconds = 1e-3}});
        });
    }
}

}  // namespace trine::bench
