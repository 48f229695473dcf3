#include "splatting/formats/writers.h"

#include <atomic>

namespace trine::splatting {

void write_records(const Sink& sink, std::size_t count, std::size_t size,
                   const std::function<void(std::size_t, Record)>& fill) {
    constexpr std::size_t batch = 1 << 17;
    if (size == 0) return;
    Bytes bytes;
    for (std::size_t start = 0; start < count; start += batch) {
        const std::size_t records = std::min(batch, count - start);
        bytes.resize(records * size);
        for_each_index(records, [&](std::size_t i) { fill(start + i, {&bytes[i * size]}); });
        sink(bytes);
    }
}

void note_loss(Losses& losses, const Splats& splats, std::string_view what,
               const std::function<bool(std::size_t)>& suffers) {
    std::atomic<std::size_t> count = 0;
    for_each_index(splats.size(), [&](std::size_t i) {
        if (suffers(i)) ++count;
    });
    if (count > 0) losses.push_back(fmt::format("{}, in {} of {} splats", what, count.load(), splats.size()));
}

void note_clipped_harmonics(Losses& losses, const Splats& splats, float range) {
    const auto is_outside = [=](const Eigen::Vector3f& k) { return k.cwiseAbs().maxCoeff() > range; };
    note_loss(losses, splats, fmt::format("higher harmonics are clipped to +-{}", range),
              [&](std::size_t i) { return std::ranges::any_of(harmonics_of(splats, i).subspan(1), is_outside); });
}

void note_lost_flag(Losses& losses, const Splats& splats) {
    if (splats.antialiased) losses.emplace_back("the format has no antialiased flag, so a viewer must be told");
}

}  // namespace trine::splatting
