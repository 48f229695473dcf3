#include "compute/scan.h"

TRINE_DECLARE_KERNEL(scan, ScanArgs)

namespace trine {
namespace {

constexpr int max_segments = 1024;  // about as many teams as a large GPU runs at once
constexpr int max_for_one_team = 4 * kernel::SCAN_GRAIN;

}  // namespace

Scan::Scan(Device& device) : segment_sums_(device, max_segments), total_(device, 1) {}

void Scan::operator()(Queue& queue, Buffer<std::uint32_t>& values, int count) {
    const std::size_t most = std::min(values.size(), max_values);
    if (std::size_t(count) > most) throw make_error("this scan takes from 0 to {} values, not {}", most, count);
    const auto run = [&](int segments, int stages) {
        queue.run("scan", kernel::scan, {segments},
                  {values.ptr(), segment_sums_.ptr(), total_.ptr(), count, segments, stages});
    };
    if (count <= max_for_one_team) return run(1, kernel::SUM_SEGMENTS | kernel::SCAN_SEGMENTS);
    const int segments = std::min(count / kernel::SCAN_GRAIN + 1, max_segments);
    run(segments, kernel::SUM_SEGMENTS);
    run(segments, kernel::SCAN_SEGMENTS);
}

}  // namespace trine
