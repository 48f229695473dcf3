// libFuzzer's entry points. If $TRINE_FUZZ_SEEDS names a folder, the target's seeds are first written there.
#include "tests/fuzz/target.h"

#include <fstream>
#include <sstream>

#include "compute/error.h"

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

Parts split(std::string_view bytes) {
    Parts parts(most_parts);
    for (std::string& part : parts) {
        part = bytes.substr(0, bytes.find(separator));
        bytes.remove_prefix(std::min(part.size() + separator.size(), bytes.size()));
    }
    return parts;
}

void write_seeds(const fs::path& folder) {
    fs::create_directories(folder);
    int index = 0, written = 0;
    for (const Reader& reader : readers()) {
        for (Parts parts : reader.seeds()) {
            std::ofstream file(folder / fmt::format("seed-{}", written++), std::ios::binary);
            file << char(index) << parts.front();
            for (std::size_t i = 1; i < parts.size(); ++i) file << separator << parts[i];
            parts.resize(most_parts);
            reader.read(parts);  // a seed that is refused would reach little
        }
        ++index;
    }
}

}  // namespace

fs::path write(const std::string& name, std::string_view contents) {
    static const Scratch scratch;
    fs::path path = scratch.path / name;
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

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    if (const char* folder = std::getenv("TRINE_FUZZ_SEEDS")) trine::fuzz::write_seeds(folder);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const std::vector<trine::fuzz::Reader> readers = trine::fuzz::readers();
    if (size == 0) return 0;
    try {
        readers[data[0] % readers.size()].read(trine::fuzz::split({reinterpret_cast<const char*>(data) + 1, size - 1}));
    } catch (const trine::InputError& refusal) {
        trine::fuzz::require(*refusal.what() != '\0', "a refusal has a cause");
    }
    return 0;
}
