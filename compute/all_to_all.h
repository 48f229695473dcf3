// MPI's all-to-all, for vectors whose lengths the receivers do not know.
#pragma once

#include "compute/ranks.h"

namespace trine {

/// Sends each rank its vector, and returns what each has sent to this one.
template <class T>
std::vector<std::vector<T>> all_to_all(Ranks& ranks, const std::vector<std::vector<T>>& sent) {
    const int own = ranks.rank(), size = ranks.size();
    std::vector<std::vector<T>> received(size);
    received[own] = sent[own];
    for (int shift = 1; shift < size; ++shift) {
        const int to = (own + shift) % size, from = (own + size - shift) % size;
        ranks.pass(to, sent[to], from, received[from]);
    }
    return received;
}

}  // namespace trine
