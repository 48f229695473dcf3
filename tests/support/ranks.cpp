#include "tests/support/ranks.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "foundation/error.h"

namespace trine::test {
namespace {

struct Post {
    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::pair<int, int>, std::deque<std::vector<std::byte>>> letters;  // by sender and receiver
    std::exception_ptr failure;
};

class ThreadRanks final : public Ranks {
public:
    ThreadRanks(int rank, int size, Post& post) : Ranks(rank, size), post_(post) {}

    void sum(std::span<std::int64_t> values) override {
        std::vector<std::int64_t> all(values.begin(), values.end());
        gather(all);
        for (std::size_t i = values.size(); i < all.size(); ++i) values[i % values.size()] += all[i];
        broadcast(std::as_writable_bytes(values));
    }

    void broadcast(std::span<std::byte> bytes) override {
        if (!is_root()) return receive(0, bytes);
        for (int to = 1; to < size(); ++to) send(to, bytes);
    }

    void exchange(int to, std::span<const std::byte> sent, int from, std::span<std::byte> received) override {
        std::unique_lock lock(post_.mutex);
        if (to != no_rank) post_.letters[{rank(), to}].emplace_back(sent.begin(), sent.end());
        post_.changed.notify_all();
        if (from == no_rank) return;
        auto& waiting = post_.letters[{from, rank()}];
        post_.changed.wait(lock, [&] { return !waiting.empty() || post_.failure; });
        if (waiting.empty()) throw make_error("another rank has failed");
        if (waiting[0].size() != received.size())
            throw make_error("{} bytes came where {} were due", waiting[0].size(), received.size());
        std::ranges::copy(waiting[0], received.begin());
        waiting.pop_front();
    }

    Ranks& background() override { return *this; }
    void fail(const char* message, int /*status*/) override { throw make_error("{}", message); }

private:
    Post& post_;
};

}  // namespace

void on_ranks(int size, const std::function<void(Ranks&)>& work) {
    Post post;
    std::vector<std::thread> threads;
    for (int rank = 0; rank < size; ++rank) {
        threads.emplace_back([&, rank] {
            try {
                ThreadRanks ranks(rank, size, post);
                work(ranks);
            } catch (...) {
                const std::scoped_lock lock(post.mutex);
                if (!post.failure) post.failure = std::current_exception();
                post.changed.notify_all();
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    if (post.failure) std::rethrow_exception(post.failure);
}

}  // namespace trine::test
