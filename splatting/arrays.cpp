#include "splatting/arrays.h"

#include <sys/mman.h>
#include <numbers>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>

#include "foundation/rounding.h"

namespace trine::splatting {
namespace {

constexpr std::size_t block_size = 512;  // so that a block's records and values stay in a core's own cache
constexpr std::size_t huge_page = 2 << 20;

// Faulting a large scene in by 4 KB pages takes longer than decoding it. The advice may be ignored.
template <class T>
void allocate(std::vector<T>& array, std::size_t count) {
    array.reserve(count);
    void* start = array.data();
    std::size_t bytes = count * sizeof(T);
    if (std::align(huge_page, huge_page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
    array.resize(count);
}

template <class T>
void compact(std::vector<T>& array, const std::vector<char>& keep) {
    const std::size_t each = array.size() / keep.size();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < keep.size(); ++i) {
        if (!keep[i]) continue;
        if (kept != i) std::copy_n(&array[i * each], each, &array[kept * each]);
        ++kept;
    }
    array.resize(kept * each);
}

}  // namespace

Splats allocate_splats(std::size_t count, int degree) {
    Splats splats{.degree = degree};
    allocate(splats.means, count);
    allocate(splats.scales, count);
    allocate(splats.rotations, count);
    allocate(splats.opacities, count);
    allocate(splats.harmonics, count * splats.coefficients());
    return splats;
}

void for_tasks(std::size_t count, const std::function<void(std::size_t)>& work, int at_a_time) {
    std::exception_ptr failure;
    std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic, at_a_time) if (count > std::size_t(at_a_time))
    for (std::size_t task = 0; task < count; ++task) {
        if (failed) continue;
        try {
            work(task);
        } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void for_blocks(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
    constexpr int blocks_at_a_time = 64;  // threads then seldom wait for the same huge page
    const auto work_on = [&](std::size_t block) {
        work(block * block_size, std::min((block + 1) * block_size, count));
    };
    for_tasks(divide_up(count, block_size), work_on, blocks_at_a_time);
}

std::size_t keep_if(Splats& splats, const std::function<bool(std::size_t)>& wanted) {
    std::vector<char> keep(splats.size());
    for_each_index(keep.size(), [&](std::size_t i) { keep[i] = char(wanted(i)); });
    const std::size_t removed = std::ranges::count(keep, 0);
    if (removed == 0) return 0;
    compact(splats.means, keep);
    compact(splats.scales, keep);
    compact(splats.rotations, keep);
    compact(splats.opacities, keep);
    compact(splats.harmonics, keep);
    return removed;
}

bool is_valid(const Splats& splats, std::size_t i) {
    const Eigen::Vector4f& rotation = splats.rotations[i].coeffs();
    const Eigen::Map<const Eigen::ArrayXf> harmonics(harmonics_of(splats, i)[0].data(), 3 * splats.coefficients());
    // Zero times x is zero only if x is finite, and a sum needs no branches.
    const float probe = (0 * splats.means[i]).sum() + (0 * splats.scales[i]).sum() + (0 * rotation).sum() +
                        0 * splats.opacities[i] + (0 * harmonics).sum();
    return probe == 0 && rotation != Eigen::Vector4f::Zero();
}

Eigen::AlignedBox3f bounds_of(const Splats& splats) {
    Eigen::AlignedBox3f bounds;
    for (const Eigen::Vector3f& mean : splats.means) bounds.extend(mean);
    return bounds;
}

Eigen::Quaterniond rotation_by_degrees(const Eigen::Vector3d& degrees) {
    Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
    for (int axis = 0; axis < 3; ++axis) {
        rotation = Eigen::AngleAxisd(degrees[axis] * std::numbers::pi / 180, Eigen::Vector3d::Unit(axis)) * rotation;
    }
    return rotation;
}

void set_degree(Splats& splats, int degree) {
    if (degree == splats.degree) return;
    const std::size_t each = coefficients_of(degree), kept = std::min(each, splats.coefficients());
    std::vector<Eigen::Vector3f> harmonics(splats.size() * each, Eigen::Vector3f::Zero());
    for_each_index(splats.size(),
                   [&](std::size_t i) { std::copy_n(harmonics_of(splats, i).begin(), kept, &harmonics[i * each]); });
    splats.harmonics = std::move(harmonics);
    splats.degree = degree;
}

}  // namespace trine::splatting
