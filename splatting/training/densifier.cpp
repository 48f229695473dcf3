#include "splatting/training/densifier.h"

#include "compute/all_to_all.h"
#include "compute/random.h"

TRINE_DECLARE_KERNEL(relocate, RelocateArgs)

namespace trine::splatting {
namespace {

using kernel::ChunkPlan;

/// Gives each chunk its vacancies, and returns their total.
int plan_vacancies(std::span<ChunkPlan> plans, const TrainedSplats& splats, int count, int max_copies) {
    int taken = 0, revivable = max_copies - (count - splats.count());
    for (int chunk = 0; chunk < splats.chunks(); ++chunk) {
        ChunkPlan& plan = plans[chunk];
        plan.first_taken = taken;
        plan.revived = std::min(plan.dead, revivable);
        plan.new_size = splats.chunk_size(chunk, count);
        revivable -= plan.revived;
        taken += plan.revived + plan.new_size - splats.chunk_size(chunk, splats.count());
    }
    return plans.back().first_taken = taken;
}

/// Systematic resampling: the chunks give the copies in proportion to their weights.
void plan_copies(std::span<ChunkPlan> plans, std::uint64_t total_weight, int copies, std::uint32_t seed) {
    const std::uint64_t offset = split_mix(seed, 0) % total_weight;
    const auto copies_within = [&](std::uint64_t weight) { return int((weight * copies + offset) / total_weight); };
    std::uint64_t weight = 0;
    for (ChunkPlan& plan : plans) {
        plan.first_copy = copies_within(weight);
        weight += plan.weight;
        plan.copies = copies_within(weight) - plan.first_copy;
    }
}

}  // namespace

Densifier::Densifier(Queue& queue, Ranks& ranks, const TrainedSplats& splats, int max_copies)
    : queue_(queue),
      ranks_(ranks),
      max_copies_(max_copies),
      weights_(queue.device(), splats.own_chunks().count * kernel::CHUNK),
      plans_(queue.device(), splats.own_chunks().count),
      copies_(queue.device(), std::size_t(max_copies) * kernel::SPLAT_QUADS) {}

void Densifier::densify(TrainedSplats& splats, int count, std::uint32_t seed) {
    TRINE_ASSERT(count >= splats.count() && count - splats.count() <= max_copies_);
    const Range own = splats.own_chunks();
    const auto launch = [&](int stage) {
        queue_.run("relocate", kernel::relocate, {int(own.count)},
                   {.set = splats.parameters(0),
                    .first_moments = splats.first_moments(),
                    .second_moments = splats.second_moments(),
                    .weights = weights_.ptr(),
                    .plans = plans_.ptr(),
                    .copies = copies_.ptr(),
                    .seed = seed,
                    .first_chunk = int(own.first),
                    .stage = stage});
    };
    launch(kernel::RELOCATE_WEIGH);
    Plans plans = gather_weights(splats);
    std::uint64_t total_weight = 0;
    for (const ChunkPlan& plan : plans) total_weight += plan.weight;
    if (total_weight == 0) return;
    plan_copies(plans, total_weight, plan_vacancies(plans, splats, count, max_copies_), seed);

    Plans local(plans.begin() + std::ptrdiff_t(own.first), plans.begin() + std::ptrdiff_t(own.end()));
    for (ChunkPlan& plan : local) {
        plan.first_copy -= plans[own.first].first_copy;
        plan.first_taken -= plans[own.first].first_taken;
    }
    queue_.upload(plans_, local);
    launch(kernel::RELOCATE_SPLIT);
    if (ranks_.size() > 1) exchange_copies(plans);
    launch(kernel::RELOCATE_FILL);
    splats.set_count(count);
}

Densifier::Plans Densifier::gather_weights(const TrainedSplats& splats) {
    std::vector<std::int64_t> all(2 * std::size_t(splats.chunks()));
    for (std::size_t at = 2 * splats.own_chunks().first; const ChunkPlan& plan : queue_.download(plans_)) {
        all[at++] = plan.weight;
        all[at++] = plan.dead;
    }
    ranks_.sum(all);
    Plans plans;
    for (std::size_t at = 0; at < all.size(); at += 2)
        plans.push_back({.weight = int(all[at]), .dead = int(all[at + 1])});
    plans.emplace_back();
    return plans;
}

// Copies are numbered in the order of the chunks that give them, and taken in that order too. So each rank gives one
// range of them and takes another, and sends each other rank the overlap.
void Densifier::exchange_copies(const Plans& plans) {
    const auto range_of = [&](int rank, int ChunkPlan::*first) {
        const Range chunks = ranks_.block_of(plans.size() - 1, rank);
        const std::size_t begin = plans[chunks.first].*first, end = plans[chunks.end()].*first;
        return Range{begin, end - begin}.times(kernel::SPLAT_QUADS);
    };
    const Range given = range_of(ranks_.rank(), &ChunkPlan::first_copy);
    std::vector<std::vector<kernel::vec4>> sent(ranks_.size());
    for (int rank = 0; rank < ranks_.size(); ++rank) {
        const Range taken = range_of(rank, &ChunkPlan::first_taken);
        const std::size_t begin = std::max(given.first, taken.first), end = std::min(given.end(), taken.end());
        if (begin >= end) continue;
        sent[rank].resize(end - begin);
        queue_.download(sent[rank], copies_, begin - given.first);
    }
    for (std::size_t first = 0; const std::vector<kernel::vec4>& received : all_to_all(ranks_, sent))
        queue_.upload(copies_, received, std::exchange(first, first + received.size()));
}

}  // namespace trine::splatting
