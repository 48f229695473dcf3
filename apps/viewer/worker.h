// A worker thread that drops superseded jobs, and a triple buffer for its results.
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

    /// Replaces the previous such job, if that has not started.
    void submit_latest(std::function<void()> job) {
        const std::scoped_lock lock(mutex_);
        offered_ = std::move(job);
        wake_.notify_one();
    }

    /// The job is never dropped, and runs before any from `submit_latest`.
    void submit(std::function<void()> job) {
        const std::scoped_lock lock(mutex_);
        urgent_.push_back(std::move(job));
        wake_.notify_one();
    }

    [[nodiscard]] bool is_busy() const {
        const std::scoped_lock lock(mutex_);
        return working_ || offered_ || !urgent_.empty();
    }

    /// The message of the last exception that a job has thrown since the previous call, if any.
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

/// Three slots: one being written, the latest complete one, and one being read. Neither side waits for the other's
/// work.
template <class T>
class TripleBuffer {
public:
    /// For the writer.
    T& draft() { return slots_[draft_]; }

    void post() {
        const std::scoped_lock lock(mutex_);
        std::swap(draft_, latest_);
        is_new_ = true;
    }

    /// Null if nothing is new. The result is valid until the next call that returns another.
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
