// A run on several ranks. The first does all that one process would: it holds the folder, watches the clock and hears
// signals. Before each call that needs the others it gives them an order, and they make the same call.
#pragma once

#include <functional>
#include <string>

#include "compute/ranks.h"

namespace trine::engine {

enum class Order { dismiss, step, save, restore, frame, status, snapshot, history, count, begin_mode };

struct Message {
    Order order = Order::dismiss;
    std::int64_t number = 0;
    std::string text;
};

/// The first rank gives, and the others take.
void give(Ranks& ranks, Message message);
Message take(Ranks& ranks);

/// Throws InputError on a rank whose description is not the first rank's, and says that it has `what`.
void require_agreement(Ranks& ranks, std::string_view what, const std::function<std::string()>& describe);

/// If the work throws, the job ends with the message. So no other rank waits for this one for ever.
void or_end_job(Ranks& ranks, const std::function<void()>& work);

}  // namespace trine::engine
