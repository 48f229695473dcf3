#include "engine/orders.h"

#include <array>

#include "compute/error.h"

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

void require_agreement(Ranks& ranks, std::string_view what, const std::string& text) {
    Message first{.text = text};
    broadcast(ranks, first);
    if (first.text == text) return;
    throw input_error("all ranks share one run, and this one has {}; for separate runs, set TRINE_ALONE=1", what);
}

void or_end_job(Ranks& ranks, const std::function<void()>& work) {
    constexpr int failure = 1, bad_input = 2;
    try {
        work();
    } catch (const InputError& error) {
        ranks.fail(error.what(), bad_input);
    } catch (const std::bad_alloc&) {
        ranks.fail("the host is out of memory", failure);
    } catch (const std::exception& error) {
        ranks.fail(error.what(), failure);
    }
}

}  // namespace trine::engine
