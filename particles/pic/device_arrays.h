// Device arrays with one interface: of reals in the deck's precision, which the host sees as doubles, and of integers.
#pragma once

#include "compute/archive.h"
#include "compute/dialect/wide.h"

namespace trine::particles {

class RealArray {
public:
    RealArray() = default;
    RealArray(Device& device, std::size_t size, bool float64)
        : words_per_real_(float64 ? 2 : 1), words_(device, size * words_per_real_) {}

    [[nodiscard]] std::size_t size() const { return words_.size() / words_per_real_; }
    [[nodiscard]] std::size_t bytes() const { return words_.bytes(); }
    [[nodiscard]] int words_per_real() const { return words_per_real_; }
    /// The raw storage. On the host a kernel::real is a 32-bit word, of which a double takes two.
    [[nodiscard]] Buffer<kernel::real>& words() { return words_; }
    /// Null if the array is empty.
    [[nodiscard]] kernel::Ptr<kernel::real> ptr() const {
        return size() > 0 ? words_.ptr() : kernel::Ptr<kernel::real>{};
    }

    void write(Queue& queue, std::span<const double> values, std::size_t first = 0);
    [[nodiscard]] std::vector<double> read(Queue& queue, std::size_t count, std::size_t first = 0) const;
    /// Saves or restores the first `count` values, or all if there are fewer.
    void serialise(Archive& archive, std::string_view name, std::size_t count);
    /// For an array of which only the part `own` is up to date on this rank.
    void serialise_part(Archive& archive, std::string_view name, Range own);

private:
    int words_per_real_ = 1;
    Buffer<kernel::real> words_;
};

template <class T>
class IntegerArray {
public:
    IntegerArray() = default;
    IntegerArray(Device& device, std::size_t size, bool /*float64*/) : words_(device, size) {}

    [[nodiscard]] std::size_t size() const { return words_.size(); }
    [[nodiscard]] Buffer<T>& words() { return words_; }
    [[nodiscard]] kernel::Ptr<T> ptr() const { return size() > 0 ? words_.ptr() : kernel::Ptr<T>{}; }

    void write(Queue& queue, std::span<const T> values, std::size_t first) { queue.upload(words_, values, first); }
    [[nodiscard]] std::vector<T> read(Queue& queue, std::size_t count) const {
        std::vector<T> values(count);
        queue.download(values, words_);
        return values;
    }
    void serialise(Archive& archive, std::string_view name, std::size_t count) {
        archive.serialise_as<T>(name, words_, std::min(count, size()));
    }

private:
    Buffer<T> words_;
};

}  // namespace trine::particles
