#include "engine/run/rank_commands.h"

#include <array>

#include "engine/run/failure.h"
#include "foundation/error.h"

namespace trine::engine {
namespace {

void broadcast(Ranks& ranks, Message& message) {
    std::array<std::int64_t, 3> head{std::int64_t(message.order), message.number, std::ssize(message.text)};
    ranks.broadcast(std::as_writable_bytes(std::span(head)));
    message.order = Order(head[0]);
    message.number = head[1];
    message.text.resize(head[2]);
    ranks.broadcast(std::as_writable_bytes(std::span(message.text)));
}

}  // namespace

void give(Ranks& ranks, Message message) { broadcast(ranks, message); }

Message take(Ranks& ranks) {
    Message message;
    broadcast(ranks, message);
    return message;
}

void require_agreement(Ranks& ranks, std::string_view what, const std::function<std::string()>& describe) {
    if (ranks.size() == 1) return;
    const std::string text = describe();
    Message first{.text = text};
    broadcast(ranks, first);
    if (first.text == text) return;
    throw input_error("all ranks share one run, and this one has {}; for separate runs, set TRINE_ALONE=1", what);
}

void or_end_job(Ranks& ranks, const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        const auto [message, status] = failure_of(error);
        ranks.fail(message, status);
    }
}

}  // namespace trine::engine
