#include "engine/output/overwrite_guard.h"

#include "engine/kind/registry.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

/// The run whose own files have, or could later have, this name.
std::optional<fs::path> run_that_owns(const fs::path& file) {
    constexpr int deepest = 3;  // as in set_aside/1/NAME
    std::error_code ignored;
    fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path(), ignored), name = file.filename();
    for (int depth = 0; depth < deepest; ++depth) {
        const Kind* kind = kind_of_run(folder);
        if (kind != nullptr && (is_file_of_run(name, *kind->run_format()) || *name.begin() == set_aside_folder))
            return folder;
        name = folder.filename() / name;
        folder = folder.parent_path();
    }
    return {};
}

bool is_read_only(const fs::path& file) {
    return (fs::status(file).permissions() & fs::perms::owner_write) == fs::perms::none;
}

}  // namespace

void OverwriteGuard::add_input(const fs::path& input) {
    std::error_code missing;
    if (fs::path real = fs::canonical(input, missing); !missing) inputs_.insert(std::move(real));
}

bool OverwriteGuard::is_input(const fs::path& file) const { return inputs_.contains(fs::canonical(file)); }

void OverwriteGuard::check(const fs::path& file, const OutputType& type) const {
    const auto refusal = [&](std::string_view cause) {
        return input_error("cannot write {}: {}", file.string(), cause);
    };
    const fs::path target = link_target(file);
    for (const fs::path& path : std::set{file, target}) {
        if (const auto run = run_that_owns(path)) throw refusal("that name belongs to the run in " + run->string());
    }
    if (std::error_code ignored; !fs::exists(target, ignored)) return;
    if (fs::is_directory(target)) throw refusal("it is a folder");
    if (!fs::is_regular_file(target)) throw refusal("it is a device or a pipe");
    if (is_input(target)) throw refusal("it is an input; choose another name");
    if (overwrite_) return;
    if (!type.is_own(target)) {
        throw refusal(fmt::format(
            "it exists, and is not {} as Trine wrote it; choose another name, or pass --overwrite", type.description));
    }
    if (is_read_only(target)) throw refusal("it is read-only; choose another name, or pass --overwrite");
}

bool OverwriteGuard::may_remove(const fs::path& file, const OutputType& type) const {
    return fs::is_regular_file(fs::symlink_status(file)) && !is_read_only(file) && !is_input(file) && type.is_own(file);
}

}  // namespace trine::engine
