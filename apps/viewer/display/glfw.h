// GLFW, loaded when a window is first wanted. So the program starts on a server that has no libraries for one.
#pragma once

#include <volk.h>
// After Vulkan, so that it declares its functions for that.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// clang-format off
#define TRINE_GLFW_FUNCTIONS(X) \
    X(CreateWindow) X(CreateWindowSurface) X(DestroyWindow) X(GetClipboardString) X(GetError) X(GetFramebufferSize) \
    X(GetMonitorWorkarea) X(GetPrimaryMonitor) X(GetWindowContentScale) X(GetWindowSize) X(GetWindowUserPointer) \
    X(HideWindow) X(Init) X(PollEvents) X(PostEmptyEvent) X(SetCharCallback) X(SetClipboardString) \
    X(SetCursorPosCallback) X(SetDropCallback) X(SetKeyCallback) X(SetMouseButtonCallback) X(SetScrollCallback) \
    X(SetWindowRefreshCallback) X(SetWindowSize) X(SetWindowSizeLimits) X(SetWindowTitle) X(SetWindowUserPointer) \
    X(ShowWindow) X(Terminate) X(WaitEventsTimeout) X(WindowHint) X(WindowShouldClose)
// clang-format on

namespace trine::viewer {

struct Glfw {
#define TRINE_DECLARE(name) decltype(&glfw##name) name;
    TRINE_GLFW_FUNCTIONS(TRINE_DECLARE)
#undef TRINE_DECLARE
};

/// Throws Error if the library is not installed.
const Glfw& glfw();

}  // namespace trine::viewer
