// An all-reduce of an array of integers that each rank has on its device.
#pragma once

#include "compute/queue.h"
#include "compute/ranks.h"

namespace trine {

/// The values are staged through the host, in a buffer that is reused from call to call.
class AllReduce {
public:
    AllReduce(Queue& queue, Ranks& ranks) : queue_(queue), ranks_(ranks) {}

    /// Afterwards every rank has the totals.
    void add_up(Buffer<std::int64_t>& sums) {
        if (ranks_.size() == 1) return;
        on_host_.resize(sums.size());
        queue_.download(on_host_, sums);
        ranks_.sum(on_host_);
        queue_.upload(sums, on_host_);
    }

private:
    Queue& queue_;
    Ranks& ranks_;
    std::vector<std::int64_t> on_host_;
};

}  // namespace trine
