#include "tests/fuzz/target.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

namespace trine::fuzz {
namespace {

namespace fs = std::filesystem;

struct Scratch {
    Scratch() {
        std::string name = fs::temp_directory_path() / "trine-fuzz-XXXXXX";
        require(mkdtemp(name.data()) != nullptr, "a temporary folder can be made");
        path = name;
    }
    ~Scratch() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    fs::path path;
};

}  // namespace

const fs::path& scratch_folder() {
    static const Scratch scratch;
    return scratch.path;
}

fs::path write(const std::string& name, std::string_view contents) {
    fs::path path = scratch_folder() / name;
    // Some file systems sync a file that is truncated and written again.
    if (!fs::remove(path)) fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << contents;
    return path;
}

std::string contents(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

std::string asset(const std::string& name) { return contents(fs::path(TRINE_ASSETS) / name); }

bool names_outside_file(std::string_view text) {
    return text.find("\"/") != text.npos || text.find("'/") != text.npos || text.find("../") != text.npos;
}

void require(bool holds, const char* promise) {
    if (holds) return;
    fmt::print(stderr, "it is not true that {}\n", promise);
    std::abort();
}

}  // namespace trine::fuzz
