// Standard output, whose failure must neither stop a command's work nor go unreported.
#pragma once

#include <string_view>

namespace trine::cli {

/// From now on a closed pipe fails a write, instead of ending the process. A standard stream that is closed gets a
/// descriptor that fails too, so that no file takes its number.
void protect_standard_streams();

/// Writes and flushes the text, and remembers a failure.
void print_result(std::string_view text);

/// Throws Error if any write has failed.
void require_results_written();

}  // namespace trine::cli
