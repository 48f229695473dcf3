#include "compute/ranks.h"

#include "foundation/error.h"

namespace trine {
namespace {

class Alone final : public Ranks {
public:
    Alone() : Ranks(0, 1) {}

    void sum(std::span<std::int64_t> /*values*/) override {}
    void broadcast(std::span<std::byte> /*bytes*/) override {}
    void exchange(int to, std::span<const std::byte> /*sent*/, int from, std::span<std::byte> /*received*/) override {
        if (to != no_rank || from != no_rank) throw make_error("there is no other rank");
    }
    Ranks& background() override { return *this; }
    void fail(const char* message, int /*status*/) override { throw make_error("{}", message); }
};

}  // namespace

Ranks& Ranks::alone() {
    static Alone one;
    return one;
}

}  // namespace trine
