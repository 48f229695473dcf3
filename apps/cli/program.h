// The trine command, for whichever kinds of run are registered.
#pragma once

namespace trine::cli {

/// Returns the exit status: 0 for success, 2 for bad input or usage, and 1 for any other failure.
int run_program(int argc, const char* const* argv);

}  // namespace trine::cli
