// sort/<keys or pairs>/<count>/<backend or cub>: one sort of random 32-bit keys, which the host then waits for.
#include "compute/sort.h"

#include <numeric>
#include <random>

#include "apps/bench/benchmarks.h"
#include "apps/bench/cub_sort.h"

namespace trine::bench {
namespace {

using Words = std::vector<std::uint32_t>;

/// Keys on a device, each with its index if `pairs`, and a copy to sort.
class SortWorkload {
public:
    SortWorkload(Backend backend, int count, bool pairs) : queue(open_queue({.backend = backend})) {
        require_real(queue->device().info());
        keys_.resize(count);
        std::ranges::generate(keys_, std::mt19937(0));
        Words indices(pairs ? count : 0);
        std::iota(indices.begin(), indices.end(), 0);
        unsorted_ = {queue->upload(keys_), queue->upload(indices)};
        items = blank();
    }

    [[nodiscard]] SortItems blank() const {
        return {{queue->device(), unsorted_.keys.size()}, {queue->device(), unsorted_.values.size()}};
    }

    /// `sort` waits for its work, and returns the result.
    void time(benchmark::State& state, const std::function<const SortItems&()>& sort) {
        warm_up(queue->device().info().backend, [&] { unsort(), sort(); });
        while (state.KeepRunning()) {
            state.PauseTiming();
            unsort();
            state.ResumeTiming();
            sort();
        }
        state.SetItemsProcessed(state.iterations() * std::ssize(keys_));
        unsort();
        check(sort());
    }

    std::unique_ptr<Queue> queue;
    SortItems items;

private:
    void unsort() {
        queue->copy(items.keys, unsorted_.keys);
        queue->copy(items.values, unsorted_.values);
        queue->finish();
    }

    void check(const SortItems& result) {
        const Words keys = queue->download(result.keys), values = queue->download(result.values);
        const auto sum = [](const Words& words) { return std::accumulate(words.begin(), words.end(), 0ULL); };
        bool right = std::ranges::is_sorted(keys) && sum(keys) == sum(keys_);
        for (std::size_t i = 0; right && i < values.size(); ++i) right = keys_.at(values[i]) == keys[i];
        if (!right) throw Error("the result is not sorted");
    }

    Words keys_;
    SortItems unsorted_;
};

void sort_ours(benchmark::State& state, Backend backend, int count, bool pairs) {
    SortWorkload work(backend, count, pairs);
    Queue& queue = *work.queue;
    RadixSort sort(queue.device(), {.capacity = std::size_t(count), .values = pairs});
    const Buffer<int> device_count = queue.upload(std::vector{count});
    const SortItems* result = nullptr;
    const auto recorded = queue.record([&] { result = &sort(queue, work.items, device_count); });
    work.time(state, [&]() -> const SortItems& {
        queue.replay(*recorded);
        queue.finish();
        return *result;
    });
}

#ifdef TRINE_CUDA
void sort_with_cub(benchmark::State& state, int count, bool pairs) {
    SortWorkload work(Backend::cuda, count, pairs);
    const SortItems spare = work.blank();
    const SortHalves keys{work.items.keys.ptr().at, spare.keys.ptr().at};
    const SortHalves values = pairs ? SortHalves{work.items.values.ptr().at, spare.values.ptr().at} : SortHalves{};
    std::size_t bytes = 0;
    cub_sort(nullptr, bytes, keys, values, count);
    const auto workspace = work.queue->device().allocate(bytes);
    work.time(state, [&]() -> const SortItems& {
        return cub_sort(workspace->address(), bytes, keys, values, count) == 0 ? work.items : spare;
    });
}
#endif

}  // namespace

void add_sort_benchmarks() {
    for (const bool pairs : {false, true}) {
        for (const int millions : {1, 16, 256}) {
            const std::string stem = fmt::format("sort/{}/{}M/", pairs ? "pairs" : "keys", millions);
            const int count = millions << 20;
            for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
                add(stem + std::string(name_of(backend)),
                    [=](benchmark::State& state) { sort_ours(state, backend, count, pairs); });
            }
#ifdef TRINE_CUDA
            add(stem + "cub", [=](benchmark::State& state) { sort_with_cub(state, count, pairs); });
#endif
        }
    }
}

}  // namespace trine::bench
