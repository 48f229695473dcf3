// libFuzzer's entry points. It leaves our flags alone, since they have two dashes:
//   --target=NAME   is the one to run. Without it, the program lists them all
//   --seeds=FOLDER  is first given that target's seeds
#include <fstream>
#include <span>

#include "foundation/error.h"
#include "tests/fuzz/target.h"

namespace trine::fuzz {
namespace {

namespace fs = std::filesystem;

std::vector<Reader> readers;  // of the target that runs

Parts split(std::string_view bytes) {
    Parts parts(max_parts);
    for (std::string& part : parts) {
        part = bytes.substr(0, bytes.find(separator));
        bytes.remove_prefix(std::min(part.size() + separator.size(), bytes.size()));
    }
    return parts;
}

void write_seeds(const fs::path& folder) {
    fs::create_directories(folder);
    int index = 0, written = 0;
    for (const Reader& reader : readers) {
        for (Parts parts : reader.seeds()) {
            std::ofstream file(folder / fmt::format("seed-{}", written++), std::ios::binary);
            file << char(index) << parts.front();
            for (std::size_t i = 1; i < parts.size(); ++i) file << separator << parts[i];
            parts.resize(max_parts);
            reader.read(parts);  // a seed that is refused would reach little
        }
        ++index;
    }
}

std::string flag(std::span<char*> arguments, std::string_view prefix) {
    for (const std::string_view argument : arguments) {
        if (argument.starts_with(prefix)) return std::string(argument.substr(prefix.size()));
    }
    return {};
}

void choose_target(std::span<char*> arguments) {
    Targets targets;
    for (const auto some : {camera_targets, dataset_targets, deck_targets, geqdsk_targets, ply_targets, robot_targets,
                            run_targets, splat_targets})
        targets.merge(some());
    const std::string name = flag(arguments, "--target=");
    if (!targets.contains(name)) {
        if (arguments.size() > 1) fmt::print(stderr, "--target= must name one of these:\n");
        for (const auto& target : targets) fmt::print("{}\n", target.first);
        std::exit(arguments.size() > 1 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    readers = targets[name];
    if (const std::string folder = flag(arguments, "--seeds="); !folder.empty()) write_seeds(folder);
}

}  // namespace
}  // namespace trine::fuzz

// nlohmann's ordered_map ends in an empty member, to which Clang gives room, and the release build's GCC none.
extern "C" const char* __asan_default_options() { return "new_delete_type_mismatch=0"; }

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    trine::fuzz::choose_target({*arguments, std::size_t(*count)});
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace trine::fuzz;
    if (size == 0) return 0;
    try {
        readers[data[0] % readers.size()].read(split({reinterpret_cast<const char*>(data) + 1, size - 1}));
    } catch (const trine::InputError& refusal) {
        require(*refusal.what() != '\0', "a refusal has a cause");
    }
    return 0;
}
