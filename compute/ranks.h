// The processes that share one run, as in an MPI communicator. Calls are collective unless they name a rank.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace trine {

struct Range {
    std::size_t first = 0, count = 0;

    [[nodiscard]] std::size_t end() const { return first + count; }
    [[nodiscard]] bool has(std::size_t index) const { return index >= first && index < end(); }
    /// The range of elements, if each index of this range stands for `items` elements.
    [[nodiscard]] Range times(std::size_t items) const { return {first * items, count * items}; }
};

class Ranks {
public:
    static constexpr int no_rank = -1;

    Ranks(int rank, int size) : rank_(rank), size_(size) {}
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    virtual ~Ranks() = default;

    /// A process that shares its work with no other.
    static Ranks& alone();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool is_root() const { return rank_ == 0; }
    /// A rank's block of `count` items, which are divided evenly and in rank order.
    [[nodiscard]] Range block_of(std::size_t count, int rank) const {
        const std::size_t first = count * rank / size_;
        return {first, count * (rank + 1) / size_ - first};
    }
    [[nodiscard]] Range block_of(std::size_t count) const { return block_of(count, rank_); }

    /// An all-reduce. The values are integers, so that the sums do not depend on the number of ranks.
    virtual void sum(std::span<std::int64_t> values) = 0;
    /// From rank 0.
    virtual void broadcast(std::span<std::byte> bytes) = 0;
    /// Sends and receives at once. Either rank may be `no_rank`. The receiver must know how much will come.
    virtual void exchange(int to, std::span<const std::byte> sent, int from, std::span<std::byte> received) = 0;
    /// A duplicate of the communicator, for one other thread.
    virtual Ranks& background() = 0;
    /// Any thread of any one rank may call it. It shows the error, and ends every rank.
    [[noreturn]] virtual void fail(const char* message, int status) = 0;

    template <class T>
    void send(int to, std::span<T> values) {
        exchange(to, std::as_bytes(values), no_rank, {});
    }
    template <class T>
    void receive(int from, std::span<T> values) {
        exchange(no_rank, {}, from, std::as_writable_bytes(values));
    }

    /// Sends one vector, and appends what comes to another.
    template <class T>
    void pass(int to, const std::vector<T>& sent, int from, std::vector<T>& received) {
        std::uint64_t going = sent.size(), coming = 0;
        exchange(to, std::as_bytes(std::span(&going, 1)), from, std::as_writable_bytes(std::span(&coming, 1)));
        received.resize(received.size() + coming);
        exchange(to, std::as_bytes(std::span(sent)), from, std::as_writable_bytes(std::span(received).last(coming)));
    }

    /// Rank 0 appends the others' values to its own, in their order.
    template <class T>
    void gather(std::vector<T>& values) {
        if (!is_root()) return pass(0, values, no_rank, values);
        for (int from = 1; from < size_; ++from) pass(no_rank, {}, from, values);
    }

    /// Every rank gets all ranks' values, in the ranks' order.
    template <class T>
    void all_gather(std::vector<T>& values) {
        if (size_ == 1) return;
        gather(values);
        std::uint64_t count = values.size();
        broadcast(std::as_writable_bytes(std::span(&count, 1)));
        values.resize(count);
        broadcast(std::as_writable_bytes(std::span(values)));
    }

private:
    int rank_, size_;
};

}  // namespace trine
