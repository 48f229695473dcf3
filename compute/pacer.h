// Keeps a GPU's submissions short, since a display's driver resets a GPU that one holds for about 2 s.
#pragma once

#include <algorithm>
#include <climits>
#include <map>
#include <vector>

namespace trine {

/// Predicts how long work will take, from the submissions that have run.
class Pacer {
public:
    /// `kind` is a kernel or a sequence. Its time is taken to be in proportion to `amount`.
    struct Work {
        const void* kind;
        double amount;
    };

    /// What a submission aims at, in seconds. That leaves room for work that takes four times as long as predicted.
    double target = 0.05;

    /// Work of a kind that has not run yet is taken to fill a submission.
    [[nodiscard]] double seconds_for(Work work) const {
        const auto found = seconds_per_amount_.find(work.kind);
        return found == seconds_per_amount_.end() ? target : found->second * work.amount;
    }

    /// How many times over the work fits in a submission; at least once.
    [[nodiscard]] int repeats_that_fit(Work work) const {
        return int(std::clamp(target / std::max(seconds_for(work), least_seconds), 1.0, double(INT_MAX)));
    }

    /// Shares a submission's time among its work in proportion to the predictions.
    void learn(const std::vector<Work>& submitted, double seconds) {
        double predicted = 0;
        for (const Work work : submitted) predicted += std::max(seconds_for(work), least_seconds);
        learnt_.clear();
        learnt_.reserve(submitted.capacity());
        for (const Work work : submitted) {
            const double share = std::max(seconds_for(work), least_seconds) / predicted;
            learnt_.emplace_back(work.kind, share * seconds / work.amount);
        }
        for (const auto& [kind, rate] : learnt_) seconds_per_amount_[kind] = rate;
    }

    /// For a sequence whose address may be used again.
    void forget(const void* kind) { seconds_per_amount_.erase(kind); }

private:
    static constexpr double least_seconds = 1e-7;

    std::map<const void*, double> seconds_per_amount_;
    std::vector<std::pair<const void*, double>> learnt_;  // kept, so that learning allocates nothing
};

}  // namespace trine
