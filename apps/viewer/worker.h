// A thread that does the latest of what it is asked, and a way for it to hand results back without waiting.
#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace trine::viewer {

class Worker {
public:
    /// The thread calls `done` after each job.
    explicit Worker(std::function<void()> done)
        : done_(std::move(done)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

    /// Replaces the last one that was offered, if that has not begun.
    void offer(std::function<void()> job) {
        const std::scoped_lock lock(mutex_);
        offered_ = std::move(job);
        wake_.notify_one();
    }

    /// It is done before any offer, and never dropped.
    void insist(std::function<void()> job) {
        const std::scoped_lock lock(mutex_);
        urgent_.push_back(std::move(job));
        wake_.notify_one();
    }

    [[nodiscard]] bool is_busy() const {
        const std::scoped_lock lock(mutex_);
        return working_ || offered_ || !urgent_.empty();
    }

    /// What a job threw since the last call, if any did.
    std::string take_error() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(error_, {});
    }

private:
    void run(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (wake_.wait(lock, stop, [this] { return offered_ || !urgent_.empty(); }) && !stop.stop_requested()) {
            std::function<void()> job = std::exchange(urgent_.empty() ? offered_ : urgent_.front(), nullptr);
            if (!urgent_.empty()) urgent_.pop_front();
            working_ = true;
            lock.unlock();
            std::string error;
            try {
                std::exchange(job, nullptr)();
            } catch (const std::exception& failure) {
                error = failure.what();
            }
            lock.lock();
            working_ = false;
            if (!error.empty()) error_ = error;
            done_();
        }
    }

    std::function<void()> done_, offered_;
    std::deque<std::function<void()>> urgent_;
    std::string error_;
    bool working_ = false;
    mutable std::mutex mutex_;
    std::condition_variable_any wake_;
    std::jthread thread_;
};

/// Three that take turns: one is being filled, one is the latest that is whole, and one is being read.
template <class T>
class Mailbox {
public:
    /// For the writer.
    T& draft() { return slots_[draft_]; }

    void post() {
        const std::scoped_lock lock(mutex_);
        std::swap(draft_, latest_);
        is_new_ = true;
    }

    /// Null if nothing is new. It lasts until the next that is not.
    const T* collect() {
        const std::scoped_lock lock(mutex_);
        if (!std::exchange(is_new_, false)) return nullptr;
        std::swap(read_, latest_);
        return &slots_[read_];
    }

private:
    std::array<T, 3> slots_;
    int draft_ = 0, latest_ = 1, read_ = 2;
    bool is_new_ = false;
    std::mutex mutex_;
};

}  // namespace trine::viewer
