#include "apps/viewer/display/input.h"

#include <imgui.h>

#include <algorithm>

namespace trine::viewer {
namespace {

constexpr int counted_modifiers = GLFW_MOD_SHIFT | GLFW_MOD_CONTROL | GLFW_MOD_ALT;

/// The keys that edit text.
constexpr std::pair<int, decltype(ImGuiKey_Tab)> imgui_keys[] = {{GLFW_KEY_TAB, ImGuiKey_Tab},
                                                                 {GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
                                                                 {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
                                                                 {GLFW_KEY_UP, ImGuiKey_UpArrow},
                                                                 {GLFW_KEY_DOWN, ImGuiKey_DownArrow},
                                                                 {GLFW_KEY_HOME, ImGuiKey_Home},
                                                                 {GLFW_KEY_END, ImGuiKey_End},
                                                                 {GLFW_KEY_DELETE, ImGuiKey_Delete},
                                                                 {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
                                                                 {GLFW_KEY_ENTER, ImGuiKey_Enter},
                                                                 {GLFW_KEY_ESCAPE, ImGuiKey_Escape},
                                                                 {GLFW_KEY_A, ImGuiKey_A},
                                                                 {GLFW_KEY_C, ImGuiKey_C},
                                                                 {GLFW_KEY_V, ImGuiKey_V},
                                                                 {GLFW_KEY_X, ImGuiKey_X},
                                                                 {GLFW_KEY_Z, ImGuiKey_Z}};

/// X11 gives the modifiers as they were before the key itself.
int modifier_of(int key) {
    switch (key) {
        case GLFW_KEY_LEFT_SHIFT:
        case GLFW_KEY_RIGHT_SHIFT: return GLFW_MOD_SHIFT;
        case GLFW_KEY_LEFT_CONTROL:
        case GLFW_KEY_RIGHT_CONTROL: return GLFW_MOD_CONTROL;
        case GLFW_KEY_LEFT_ALT: return GLFW_MOD_ALT;
        default: return 0;
    }
}

// Newer versions of Dear ImGui take a queue of events in place of plain members.
#if IMGUI_VERSION_NUM < 18900
void feed_pointer(float x, float y) { ImGui::GetIO().MousePos = {x, y}; }
void feed_wheel(float steps) { ImGui::GetIO().MouseWheel += steps; }
void feed_button(int button, bool down) { ImGui::GetIO().MouseDown[button] = down; }

void feed_key(int key, int named, bool down) {
    ImGui::GetIO().KeyMap[named] = key;
    ImGui::GetIO().KeysDown[key] = down;
}

void feed_modifiers(int held) {
    ImGui::GetIO().KeyShift = (held & GLFW_MOD_SHIFT) != 0;
    ImGui::GetIO().KeyCtrl = (held & GLFW_MOD_CONTROL) != 0;
    ImGui::GetIO().KeyAlt = (held & GLFW_MOD_ALT) != 0;
}
#else
void feed_pointer(float x, float y) { ImGui::GetIO().AddMousePosEvent(x, y); }
void feed_wheel(float steps) { ImGui::GetIO().AddMouseWheelEvent(0, steps); }
void feed_button(int button, bool down) { ImGui::GetIO().AddMouseButtonEvent(button, down); }
void feed_key(int /*key*/, ImGuiKey named, bool down) { ImGui::GetIO().AddKeyEvent(named, down); }

void feed_modifiers(int held) {
    ImGui::GetIO().ConfigInputTrickleEventQueue = false;  // Events::next_frame does that
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, (held & GLFW_MOD_SHIFT) != 0);
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, (held & GLFW_MOD_CONTROL) != 0);
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Alt, (held & GLFW_MOD_ALT) != 0);
}
#endif

}  // namespace

bool Input::pressed(int key, int modifiers) const { return std::ranges::count(presses, std::pair(key, modifiers)) > 0; }

Events::Events(GLFWwindow* window) {
    const Glfw& lib = glfw();
    lib.SetWindowUserPointer(window, this);
    lib.SetCursorPosCallback(window, [](GLFWwindow* own, double x, double y) { add(own, {Kind::move, x, y}); });
    lib.SetScrollCallback(window, [](GLFWwindow* own, double x, double y) { add(own, {Kind::scroll, x, y}); });
    lib.SetCharCallback(window,
                        [](GLFWwindow* own, unsigned code) { add(own, {.kind = Kind::character, .code = int(code)}); });
    lib.SetWindowRefreshCallback(window, [](GLFWwindow* own) { of(own).uncovered_ = true; });
    lib.SetMouseButtonCallback(window, [](GLFWwindow* own, int button, int action, int modifiers) {
        if (button < ImGuiMouseButton_COUNT) add(own, {Kind::button, 0, 0, button, action, modifiers});
    });
    lib.SetKeyCallback(window, [](GLFWwindow* own, int key, int /*scancode*/, int action, int modifiers) {
        if (key != GLFW_KEY_UNKNOWN)
            add(own, {Kind::key, 0, 0, key == GLFW_KEY_KP_ENTER ? GLFW_KEY_ENTER : key, action, modifiers});
    });
    lib.SetDropCallback(window, [](GLFWwindow* own, int count, const char** paths) {
        add(own, {.kind = Kind::drop, .paths = {paths, paths + count}});
    });
}

Events& Events::of(GLFWwindow* window) { return *static_cast<Events*>(glfw().GetWindowUserPointer(window)); }

void Events::add(GLFWwindow* window, Event event) { of(window).waiting_.push_back(std::move(event)); }

const Input& Events::next_frame(float pixels_per_unit) {
    input_ = {.held = input_.held};
    for (bool moved = false; !waiting_.empty();) {
        const Event& event = waiting_.front();
        const bool types = event.kind == Kind::key && ImGui::GetIO().WantTextInput && event.code < GLFW_KEY_ESCAPE &&
                           (event.modifiers & GLFW_MOD_CONTROL) == 0;
        const bool switches =
            event.kind == Kind::button || (event.kind == Kind::key && event.action != GLFW_REPEAT && !types);
        if (switches && (moved || !input_.text.empty())) break;
        moved = moved || event.kind == Kind::move;
        take(event, pixels_per_unit);
        waiting_.pop_front();
        if (switches) break;
    }
    return input_;
}

void Events::take(const Event& event, float pixels_per_unit) {
    const bool down = event.action != GLFW_RELEASE;
    switch (event.kind) {
        case Kind::move: return feed_pointer(pixels_per_unit * float(event.x), pixels_per_unit * float(event.y));
        case Kind::scroll: return feed_wheel(float(event.y));
        case Kind::drop: input_.dropped = event.paths; return;
        case Kind::character:
            input_.text.push_back(char32_t(event.code));
            return ImGui::GetIO().AddInputCharacter(event.code);
        case Kind::button: feed_modifiers(event.modifiers); return feed_button(event.code, down);
        case Kind::key:
            feed_modifiers(down ? event.modifiers | modifier_of(event.code)
                                : event.modifiers & ~modifier_of(event.code));
            if (event.action != GLFW_REPEAT)
                input_.held[event.code] = down && (event.modifiers & GLFW_MOD_CONTROL) == 0;
            if (event.action == GLFW_PRESS || (down && (event.code == GLFW_KEY_LEFT || event.code == GLFW_KEY_RIGHT)))
                input_.presses.emplace_back(event.code, event.modifiers & counted_modifiers);
            for (const auto& [key, named] : imgui_keys) {
                if (key == event.code) feed_key(key, named, down);
            }
    }
}

}  // namespace trine::viewer
