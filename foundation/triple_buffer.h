// Hands the latest value from one thread to another. Neither ever waits.
#pragma once

#include <array>
#include <atomic>

namespace trine {

template <class T>
class TripleBuffer {
public:
    explicit TripleBuffer(const T& first) : slots_{first, first, first} {}

    /// The writer fills this, and then publishes it.
    T& back() { return slots_[back_]; }
    void publish() { back_ = middle_.exchange(back_ | is_new) & ~is_new; }

    /// The reader takes the latest value into `front`. Returns false if none has been published since.
    bool take() {
        if ((middle_.load() & is_new) == 0) return false;
        front_ = middle_.exchange(front_) & ~is_new;
        return true;
    }
    T& front() { return slots_[front_]; }

private:
    static constexpr unsigned is_new = 4;

    std::array<T, 3> slots_;
    unsigned back_ = 0, front_ = 1;
    std::atomic<unsigned> middle_ = 2;
};

}  // namespace trine
