// Mouse and keys: gathered as they come, and handed to Dear ImGui and the viewer a frame at a time.
#pragma once

#include <bitset>
#include <deque>
#include <filesystem>
#include <utility>
#include <vector>

#include "apps/viewer/display/glfw.h"

namespace trine::viewer {

/// Keys are GLFW's, and so named by their places on a US keyboard.
struct Input {
    [[nodiscard]] bool pressed(int key, int modifiers = 0) const;
    [[nodiscard]] bool typed(char32_t character) const { return text.find(character) != std::u32string::npos; }

    std::vector<std::pair<int, int>> presses;  ///< keys, with their modifiers. Only Left and Right repeat
    std::u32string text;
    std::bitset<GLFW_KEY_LAST + 1> held;  ///< except keys that were pressed with Ctrl
    std::vector<std::filesystem::path> dropped;
};

class Events {
public:
    /// This object must not move while the window exists.
    explicit Events(GLFWwindow* window);

    [[nodiscard]] bool are_waiting() const { return !waiting_.empty(); }
    /// Whether the window needs redrawing because it was exposed since the last call.
    bool was_uncovered() { return std::exchange(uncovered_, false); }
    /// Consumes events up to the first that changes a key or a button, so that even the quickest click lasts a frame.
    const Input& next_frame(float pixels_per_unit);

private:
    enum class Kind { move, scroll, button, key, character, drop };

    struct Event {
        Kind kind;
        double x = 0, y = 0;
        int code = 0, action = 0, modifiers = 0;
        std::vector<std::filesystem::path> paths;
    };

    static Events& of(GLFWwindow* window);
    static void add(GLFWwindow* window, Event event);
    void take(const Event& event, float pixels_per_unit);

    std::deque<Event> waiting_;
    Input input_;
    bool uncovered_ = false;
};

}  // namespace trine::viewer
