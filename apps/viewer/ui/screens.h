// What is shown in place of a document, or over it.
#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "apps/viewer/ui/widgets.h"

namespace trine::viewer {

struct Example {
    std::filesystem::path file, controls;
};

/// Returns the example that was chosen.
std::optional<Example> start_screen(const ui::Box& box);

/// Returns whether it stays open.
bool key_help(const ui::Box& over);

class FileBrowser {
public:
    using FolderTest = std::function<bool(const std::filesystem::path&)>;

    /// A folder that `can_open` is a document, and is not entered, unless it `has_frames`, which are documents too.
    FileBrowser(const std::filesystem::path& folder, FolderTest can_open, FolderTest has_frames);

    /// Returns a path once one is chosen, which is empty if the user gave up.
    std::optional<std::filesystem::path> draw(const ui::Box& over);

private:
    struct Entry {
        bool opens;
        std::string name;

        auto operator<=>(const Entry&) const = default;
    };

    void enter(const std::filesystem::path& folder);
    std::optional<std::filesystem::path> take(const std::filesystem::path& path);

    FolderTest can_open_, has_frames_;
    std::filesystem::path folder_;
    std::vector<Entry> entries_;
    std::string problem_;
    std::array<char, 4096> typed_{};
    bool wants_focus_ = true, shows_frames_ = false;
};

}  // namespace trine::viewer
