#include "apps/cli/standard_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "foundation/error.h"

namespace trine::cli {
namespace {

int output_errno = 0;

}  // namespace

void protect_standard_streams() {
    std::signal(SIGPIPE, SIG_IGN);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // it takes the lowest free number
    }
}

void print_result(std::string_view text) {
    const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    if (!written && output_errno == 0) output_errno = errno;
}

void require_results_written() {
    if (output_errno != 0) throw make_error("cannot write to standard output: {}", std::strerror(output_errno));
}

}  // namespace trine::cli
