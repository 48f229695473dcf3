// An array of floats or of doubles on the device, which the host sees as doubles.
#pragma once

#include "compute/archive.h"
#include "compute/dialect/wide.h"

namespace trine::particles {

class Reals {
public:
    Reals() = default;
    Reals(Device& device, std::size_t size, bool float64)
        : words_per_real_(float64 ? 2 : 1), words_(device, size * words_per_real_) {}

    [[nodiscard]] std::size_t size() const { return words_.size() / words_per_real_; }
    [[nodiscard]] std::size_t bytes() const { return words_.bytes(); }
    [[nodiscard]] int words_per_real() const { return words_per_real_; }
    [[nodiscard]] Buffer<kernel::real>& words() { return words_; }
    /// Null if it is empty.
    [[nodiscard]] kernel::Ptr<kernel::real> ptr() const {
        return size() > 0 ? words_.ptr() : kernel::Ptr<kernel::real>{};
    }

    void write(Queue& queue, std::span<const double> values, std::size_t first = 0);
    [[nodiscard]] std::vector<double> read(Queue& queue, std::size_t count, std::size_t first = 0) const;
    /// Saves or restores them, or at most so many.
    void serialise(Archive& archive, std::string_view name, std::size_t most = SIZE_MAX);
    /// Of which only that part is up to date on this rank.
    void serialise_part(Archive& archive, std::string_view name, Range own);

private:
    int words_per_real_ = 1;
    Buffer<kernel::real> words_;
};

}  // namespace trine::particles
