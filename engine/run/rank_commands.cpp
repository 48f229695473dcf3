#include "engine/run/rank_commands.h"

#include <array>

#include "engine/run/failure.h"
#include "foundation/assert.h"
#include "foundation/error.h"

namespace trine::engine {
namespace {

void broadcast(Ranks& ranks, RankCommand& command) {
    std::array<std::int64_t, 3> header{command.type, command.number, std::ssize(command.text)};
    ranks.broadcast(std::as_writable_bytes(std::span(header)));
    command.type = RankCommand::Type(header[0]);
    command.number = header[1];
    command.text.resize(header[2]);
    ranks.broadcast(std::as_writable_bytes(std::span(command.text)));
}

}  // namespace

void broadcast_command(Ranks& ranks, RankCommand command) {
    TRINE_ASSERT(ranks.is_root());
    broadcast(ranks, command);
}

RankCommand receive_command(Ranks& ranks) {
    TRINE_ASSERT(!ranks.is_root());
    RankCommand command;
    broadcast(ranks, command);
    return command;
}

void require_agreement(Ranks& ranks, std::string_view what, const std::function<std::string()>& describe) {
    if (ranks.size() == 1) return;
    const std::string text = describe();
    RankCommand first{.text = text};
    broadcast(ranks, first);
    if (first.text == text) return;
    throw input_error("all ranks share one run, and this one has {}; for separate runs, set TRINE_ALONE=1", what);
}

void abort_job_on_error(Ranks& ranks, const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        const auto [message, status] = failure_of(error);
        ranks.fail(message, status);
    }
}

}  // namespace trine::engine
