#include "tests/support/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <fstream>

namespace trine::test {

namespace fs = std::filesystem;

fs::path outside_data(const std::string& name) {
    const char* root = std::getenv("TRINE_DATA");
    return fs::path(root != nullptr ? root : "../shared") / name;
}

ScratchFile::ScratchFile(const std::string& text, const std::string& extension) {
    static std::atomic<int> made = 0;
    path = fs::temp_directory_path() / fmt::format("trine-test-{}-{}{}", getpid(), made++, extension);
    std::ofstream(path) << text;
}

ScratchFile::~ScratchFile() {
    std::error_code ignored;
    fs::remove(path, ignored);
}

}  // namespace trine::test
