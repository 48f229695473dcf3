#include "compute/sort.h"

#include "compute/kernels/digits.h"
#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(count_digits, SortArgs)
TRINE_DECLARE_KERNEL(sort_pass, SortArgs)

namespace trine {
namespace {

constexpr int max_counting_teams = 512;  // each ends with an atomic for every digit of every pass

int tiles_for(std::size_t capacity, const DeviceInfo& device) {
    if (capacity > RadixSort::max_items) {
        throw make_error("a sort takes at most {} items, not {}", RadixSort::max_items, capacity);
    }
    const int warps = kernel::sort_pass.image->warps;
    const int keys_per_lane = kernel::GPU_KEYS_PER_LANE / (device.shared_bytes < kernel::SORT_SHARED_BYTES ? 2 : 1);
    const int tile = device.backend == Backend::cpu ? kernel::CPU_KEYS_PER_LANE : warps * device.warp * keys_per_lane;
    const std::size_t shared_bytes = sizeof(int) * (tile + (warps + 2) * kernel::DIGITS);
    if (shared_bytes > device.shared_bytes) {
        throw make_error("sorting needs {} bytes of shared memory, and {} has {}", shared_bytes, device.name,
                         device.shared_bytes);
    }
    return std::max(divide_up(int(capacity), tile), 1);
}

void require_fit(const SortItems& items, const Buffer<int>& count, BitRange bits, const SortOptions& options) {
    if (bits.first < 0 || bits.end < bits.first || bits.end > 32) {
        throw make_error("bits {} to {} are not a range of a 32-bit key", bits.first, bits.end);
    }
    if (items.keys.size() < options.capacity || (options.values && items.values.size() < options.capacity)) {
        throw make_error("a sort of up to {} items got {} keys and {} values", options.capacity, items.keys.size(),
                         items.values.size());
    }
    if (!options.values && items.values.size() > 0) throw make_error("a sort of keys alone got values");
    if (count.size() == 0) throw make_error("a sort needs a count");
}

}  // namespace

RadixSort::RadixSort(Device& device, SortOptions options)
    : options_(options),
      tiles_(tiles_for(options.capacity, device.info())),
      spare_{{device, options.capacity}, {device, options.values ? options.capacity : 0}},
      totals_(device, kernel::SORT_TOTALS) {
    for (Buffer<int>& statuses : statuses_) statuses = {device, std::size_t(tiles_) * kernel::DIGITS};
}

const SortItems& RadixSort::operator()(Queue& queue, SortItems& items, const Buffer<int>& count, BitRange bits) {
    require_fit(items, count, bits, options_);
    const int passes = divide_up(bits.end - bits.first, kernel::MAX_DIGIT_BITS);
    if (passes == 0 || options_.capacity == 0) return items;

    // Digits of even width: the fewer values a digit has, the longer are the runs that a tile writes.
    kernel::SortArgs args{.count = count.ptr(),
                          .keys = items.keys.ptr(),
                          .totals = totals_.ptr(),
                          .next_statuses = statuses_[0].ptr(),
                          .capacity = int(options_.capacity),
                          .has_values = int(options_.values),
                          .first_bit = bits.first,
                          .end_bit = bits.end,
                          .digit_bits = divide_up(bits.end - bits.first, passes),
                          .teams = std::min(tiles_, max_counting_teams),
                          .max_polls = options_.max_polls};
    queue.zero(totals_);
    queue.run("count digits", kernel::count_digits, {args.teams}, args);

    const SortItems *from = &items, *to = &spare_;
    for (args.pass = 0; args.pass < passes; ++args.pass) {
        args.keys = from->keys.ptr();
        args.sorted_keys = to->keys.ptr();
        if (options_.values) {
            args.values = from->values.ptr();
            args.sorted_values = to->values.ptr();
        }
        args.statuses = statuses_[args.pass % 2].ptr();
        args.next_statuses = statuses_[1 - args.pass % 2].ptr();
        queue.run("sort pass", kernel::sort_pass, {tiles_}, args);
        std::swap(from, to);
    }
    return *from;
}

}  // namespace trine
