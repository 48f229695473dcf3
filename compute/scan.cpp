#include "compute/scan.h"

TRINE_DECLARE_KERNEL(scan, ScanArgs)

namespace trine {
namespace {

constexpr int most_segments = 1024;  // about as many teams as a large GPU runs at once

}  // namespace

Scan::Scan(Device& device) : segment_sums_(device, most_segments), total_(device, 1) {}

void Scan::operator()(Queue& queue, Buffer<std::uint32_t>& values, const Buffer<int>& count) {
    if (values.size() > most_values) {
        throw make_error("a scan takes at most {} values, not {}", most_values, values.size());
    }
    if (count.size() == 0) throw make_error("a scan needs a count");
    const int capacity = int(values.size()), segments = std::min(capacity / kernel::SCAN_GRAIN + 1, most_segments);
    for (const int stage : {kernel::SUM_SEGMENTS, kernel::SCAN_SEGMENTS}) {
        queue.run("scan", kernel::scan, {segments},
                  {count.ptr(), values.ptr(), segment_sums_.ptr(), total_.ptr(), capacity, segments, stage});
    }
}

}  // namespace trine
