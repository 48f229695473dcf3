// The start screen, the help card and the file browser.
#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "apps/viewer/request.h"
#include "apps/viewer/ui/widgets.h"

namespace trine::viewer {

/// Paths are relative to the bundled assets.
struct Example {
    const char *title, *about, *file;
    const char *option = nullptr, *option_file = nullptr;  ///< an option whose value is a second file
};

/// One column of the start screen.
struct ExampleGroup {
    std::string title;
    ImU32 colour;
    std::vector<Example> examples;
};

/// Returns a request for the example that was clicked, if any.
std::optional<Request> start_screen(const ui::Box& box, std::span<const ExampleGroup> groups);

struct KeyGroup {
    const char* title;
    std::vector<std::pair<const char*, const char*>> keys;  ///< each key or gesture, and its effect
};

/// Draws the help card, with the kinds' own keys, and returns whether it stays open.
bool key_help(const ui::Box& over, std::span<const KeyGroup> kind_keys);

class FileBrowser {
public:
    using FolderTest = std::function<bool(const std::filesystem::path&)>;
    using FolderAction = std::function<const char*(const std::filesystem::path&)>;

    /// A folder for which `can_open` holds is opened and not entered, unless it has an action: the label of a button
    /// that opens it once it has been entered.
    FileBrowser(const std::filesystem::path& folder, FolderTest can_open, FolderAction action);

    /// Returns a path once one is chosen; an empty path if the user cancelled.
    std::optional<std::filesystem::path> draw(const ui::Box& over);

private:
    struct Entry {
        bool opens;
        std::string name;

        auto operator<=>(const Entry&) const = default;
    };

    void enter(const std::filesystem::path& folder);
    std::optional<std::filesystem::path> take(const std::filesystem::path& path);

    FolderTest can_open_;
    FolderAction action_of_;
    const char* action_ = nullptr;  // of this folder
    std::filesystem::path folder_;
    std::vector<Entry> entries_;
    std::string problem_;
    std::array<char, 4096> typed_{};
    bool wants_focus_ = true;
};

}  // namespace trine::viewer
