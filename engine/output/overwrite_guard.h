// Which existing files a command may replace. docs/output.md states the rule.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

namespace trine::engine {

/// A kind of file that Trine writes.
struct OutputType {
    const char* description;  ///< "an export"
    /// Whether Trine wrote this regular file, as one of this type.
    bool (*is_own)(const std::filesystem::path& file);
};

class OverwriteGuard {
public:
    /// With `overwrite`, files that are not Trine's own output may be replaced too.
    explicit OverwriteGuard(bool overwrite = false) : overwrite_(overwrite) {}

    /// The command must never replace this file.
    void add_input(const std::filesystem::path& input);

    /// Throws InputError unless that file, or the one that it links to, may be written.
    void check(const std::filesystem::path& file, const OutputType& type) const;
    /// Whether the file is output of that type, which the user has neither protected nor linked.
    [[nodiscard]] bool may_remove(const std::filesystem::path& file, const OutputType& type) const;

private:
    [[nodiscard]] bool is_input(const std::filesystem::path& file) const;

    bool overwrite_;
    std::set<std::filesystem::path> inputs_;  // canonical
};

}  // namespace trine::engine
