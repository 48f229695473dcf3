// libtrine-mpi.so: the only code that knows MPI. An error of MPI's own ends the job with MPI's message.
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "compute/mpi/launch.h"

namespace trine {
namespace {

constexpr std::size_t longest_message = 1 << 27;  // MPI counts in ints
// Most errors strike every rank alike. The others give the first this long to report it for them all.
constexpr std::chrono::seconds leaders_head_start(2);

int ask(int (*question)(MPI_Comm, int*), MPI_Comm group) {
    int answer = 0;
    question(group, &answer);
    return answer;
}

template <class T, class Visit>
void for_messages(std::span<T> values, const Visit& visit) {
    for (std::size_t first = 0; first < values.size(); first += longest_message)
        visit(&values[first], int(std::min(longest_message, values.size() - first)));
}

class MpiRanks final : public Ranks {
public:
    explicit MpiRanks(MpiRanks* other)
        : Ranks(ask(MPI_Comm_rank, MPI_COMM_WORLD), ask(MPI_Comm_size, MPI_COMM_WORLD)), background_(other) {
        MPI_Comm_dup(MPI_COMM_WORLD, &group_);
    }

    void sum(std::span<std::int64_t> values) override {
        for_messages(values, [&](std::int64_t* first, int count) {
            MPI_Allreduce(MPI_IN_PLACE, first, count, MPI_INT64_T, MPI_SUM, group_);
        });
    }

    void broadcast(std::span<std::byte> bytes) override {
        for_messages(bytes, [&](std::byte* first, int count) { MPI_Bcast(first, count, MPI_BYTE, 0, group_); });
    }

    void exchange(int to, std::span<const std::byte> sent, int from, std::span<std::byte> received) override {
        requests_.clear();
        for_messages(from == no_rank ? received.first(0) : received, [&](std::byte* first, int count) {
            MPI_Irecv(first, count, MPI_BYTE, from, 0, group_, &requests_.emplace_back());
        });
        for_messages(to == no_rank ? sent.first(0) : sent, [&](const std::byte* first, int count) {
            MPI_Isend(first, count, MPI_BYTE, to, 0, group_, &requests_.emplace_back());
        });
        if (background_ != nullptr) {
            MPI_Waitall(int(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
        } else {
            wait_politely();
        }
    }

    Ranks& background() override { return background_ != nullptr ? *background_ : *this; }

    void fail(const char* message, int status) override {
        if (is_root()) {
            std::fprintf(stderr, "trine: %s\n", message);
        } else {
            std::this_thread::sleep_for(leaders_head_start);
            std::array<char, HOST_NAME_MAX + 1> host{};
            gethostname(host.data(), HOST_NAME_MAX);
            std::fprintf(stderr, "trine: rank %d, on %s: %s\n", rank(), host.data(), message);
        }
        MPI_Abort(MPI_COMM_WORLD, status);
        std::_Exit(status);
    }

private:
    /// MPI's own wait spins, and would take a core from the steps.
    void wait_politely() {
        constexpr std::chrono::microseconds nap(50);
        for (int done = 0;; std::this_thread::sleep_for(nap)) {
            MPI_Testall(int(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
            if (done != 0) return;
        }
    }

    MpiRanks* background_;
    MPI_Comm group_ = MPI_COMM_NULL;
    std::vector<MPI_Request> requests_;
};

class MpiLaunch final : public Launch {
public:
    MpiLaunch() { MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine_); }
    MpiLaunch(const MpiLaunch&) = delete;
    MpiLaunch& operator=(const MpiLaunch&) = delete;
    ~MpiLaunch() override { MPI_Finalize(); }

    Ranks& ranks() override { return ranks_; }
    [[nodiscard]] int local_rank() const override { return ask(MPI_Comm_rank, machine_); }
    [[nodiscard]] int local_size() const override { return ask(MPI_Comm_size, machine_); }

private:
    MpiRanks background_{nullptr}, ranks_{&background_};
    MPI_Comm machine_ = MPI_COMM_NULL;
};

}  // namespace
}  // namespace trine

trine::Launch* trine_join_mpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    auto launch = std::make_unique<trine::MpiLaunch>();
    if (provided < MPI_THREAD_MULTIPLE)
        launch->ranks().fail("checkpoints need MPI_THREAD_MULTIPLE, which this MPI was built without", 1);
    return launch.release();
}
