// Running on several MPI ranks. The first rank does all that a single process would: it writes the folder, reads the
// clock and handles signals. Before each collective call it broadcasts a command, and the workers make the same call.
#pragma once

#include <functional>
#include <string>

#include "compute/ranks.h"

namespace trine::engine {

struct RankCommand {
    enum Type {
        exit,
        advance,  ///< by `number` steps
        save,     ///< send this rank's part of a checkpoint
        restore,  ///< from the checkpoint whose path is `text`
        custom,   ///< the kind of run defines what `number` means
    };

    Type type = exit;
    std::int64_t number = 0;
    std::string text;
};

/// On the first rank.
void broadcast_command(Ranks& ranks, RankCommand command);
/// On the workers.
RankCommand receive_command(Ranks& ranks);

/// Throws InputError on any rank whose description differs from the first rank's. The message says that it has `what`.
void require_agreement(Ranks& ranks, std::string_view what, const std::function<std::string()>& describe);

/// If `work` throws, aborts the whole job with its message, so that no other rank waits for this one for ever.
void abort_job_on_error(Ranks& ranks, const std::function<void()>& work);

}  // namespace trine::engine
