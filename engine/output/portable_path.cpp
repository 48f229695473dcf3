#include "engine/output/portable_path.h"

#include <pwd.h>
#include <unistd.h>

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr const char *home_mark = "~", *user_mark = "$USER";

/// The environment variable, or else that member of the user's account.
std::string account_value(const char* variable, char* passwd::*member) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') return value;
    const passwd* account = getpwuid(getuid());
    return account != nullptr ? account->*member : "";
}

fs::path home_folder() { return fs::path(account_value("HOME", &passwd::pw_dir)).lexically_normal(); }
std::string user_name() { return account_value("USER", &passwd::pw_name); }

fs::path with_part_replaced(const fs::path& path, const fs::path& old_part, const fs::path& new_part) {
    fs::path replaced;
    for (const fs::path& part : path) replaced /= part == old_part ? new_part : part;
    return replaced;
}

fs::path real_folder(const fs::path& run) { return fs::weakly_canonical(fs::absolute(run)); }

bool is_within(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

fs::path absolute_path(const fs::path& file) {
    fs::path path;
    for (const fs::path& part : fs::absolute(file)) {
        if (std::error_code ignored; part == ".." && fs::is_symlink(path, ignored)) path = fs::weakly_canonical(path);
        path = (path / part).lexically_normal();
        if (!path.has_filename() && path.has_relative_path()) path = path.parent_path();
    }
    return path;
}

std::optional<std::string> path_from_home(const fs::path& file) {
    const fs::path absolute = absolute_path(file);
    if (!is_within(absolute, home_folder()) || !home_folder().has_relative_path()) return {};
    return home_mark / with_part_replaced(absolute.lexically_relative(home_folder()), user_name(), user_mark);
}

std::string portable_path(const fs::path& file, const fs::path& run) {
    const fs::path from = real_folder(run);
    if (const auto from_home = path_from_home(file); from_home && !is_within(from, home_folder())) return *from_home;
    return with_part_replaced(absolute_path(file).lexically_relative(from), user_name(), user_mark);
}

fs::path resolve_path(const fs::path& stored, const fs::path& run) {
    const fs::path path = with_part_replaced(stored, user_mark, user_name());
    const bool is_from_home = !path.empty() && *path.begin() == home_mark;
    return (is_from_home ? home_folder() / path.lexically_relative(home_mark) : real_folder(run) / path)
        .lexically_normal();
}

}  // namespace trine::engine
