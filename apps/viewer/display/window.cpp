#include "apps/viewer/display/window.h"

#include <dlfcn.h>

#include <cstring>
#include <thread>

namespace trine::viewer {
namespace {

using namespace std::chrono_literals;

constexpr int min_width = 720, min_height = 480;
constexpr int settling_frames = 3;
// A screen's own rate is the usual limit. Drawing in software takes the cores that the simulation needs.
constexpr auto shortest_frame = 4ms, shortest_software_frame = 25ms;
// Dear ImGui times a double-click by its frames, each of which takes one press or release. So in a burst of events,
// a slow frame counts as no longer than this.
constexpr auto longest_frame_in_burst = 100ms;

constexpr std::string_view instead = "`trine render` draws pictures and video without one";

const char* glfw_error() {
    const char* text = nullptr;
    glfw().GetError(&text);
    return text != nullptr ? text : "GLFW gives no reason";
}

float content_scale(GLFWwindow* window) {
    float scale = 1;
    glfw().GetWindowContentScale(window, &scale, nullptr);
    return scale;
}

VkExtent2D pixels_of(GLFWwindow* window) {
    int width = 0, height = 0;
    glfw().GetFramebufferSize(window, &width, &height);
    return {std::uint32_t(width), std::uint32_t(height)};
}

/// X11 counts a window's size and the pointer in pixels, and Wayland in larger units.
float pixels_per_unit(GLFWwindow* window) {
    int width = 0;
    glfw().GetWindowSize(window, &width, nullptr);
    return width > 0 ? float(pixels_of(window).width) / float(width) : 1;
}

void fit_screen(GLFWwindow* window, int width, int height, float scale) {
    int room_across = INT_MAX, room_down = INT_MAX;
    if (GLFWmonitor* monitor = glfw().GetPrimaryMonitor())
        glfw().GetMonitorWorkarea(monitor, nullptr, nullptr, &room_across, &room_down);
    const auto fitted = [units = scale / pixels_per_unit(window)](int size, int room) {
        return std::min(int(units * float(size)), room);
    };
    glfw().SetWindowSizeLimits(window, fitted(min_width, room_across), fitted(min_height, room_down), GLFW_DONT_CARE,
                               GLFW_DONT_CARE);
    glfw().SetWindowSize(window, fitted(std::max(width, min_width), room_across),
                         fitted(std::max(height, min_height), room_down));
}

std::size_t hash_of(DrawLists lists) {
    std::size_t hash = 0;
    for (const ImDrawList* list : lists) {
        const std::string_view bytes(reinterpret_cast<const char*>(list->VtxBuffer.Data),
                                     list->VtxBuffer.size_in_bytes());
        hash = 31 * hash + std::hash<std::string_view>()(bytes);
    }
    return hash;
}

}  // namespace

const Glfw& glfw() {
    static const Glfw loaded = [] {
        void* library = dlopen("libglfw.so.3", RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr)
            throw make_error("a window needs GLFW, the package libglfw3 ({}); {}", dlerror(), instead);
        const auto find = [&](const char* name) {
            if (void* symbol = dlsym(library, name)) return symbol;
            throw make_error("a window needs GLFW 3.3 or newer, and this one has no {}", name);
        };
#define TRINE_FIND(name) reinterpret_cast<decltype(Glfw::name)>(find("glfw" #name)),
        return Glfw{TRINE_GLFW_FUNCTIONS(TRINE_FIND)};
#undef TRINE_FIND
    }();
    return loaded;
}

Window::Native::Native(int width, int height, std::optional<float> scale) {
    if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr)
        throw make_error("there is no display, since neither DISPLAY nor WAYLAND_DISPLAY is set; {}", instead);
    const Glfw& lib = glfw();
    if (lib.Init() == GLFW_FALSE) throw make_error("there is no display ({}); {}", glfw_error(), instead);
    try {
        VkInstance instance = vulkan::instance();
        lib.WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
        lib.WindowHint(GLFW_VISIBLE, GLFW_FALSE);
        window = lib.CreateWindow(width, height, "Trine", nullptr, nullptr);
        if (window == nullptr || lib.CreateWindowSurface(instance, window, nullptr, &surface) != VK_SUCCESS)
            throw make_error("{}", glfw_error());
    } catch (const Error& cause) {
        lib.Terminate();
        throw make_error("cannot open a window: {}; {}", cause.what(), instead);
    }
    fit_screen(window, width, height, scale.value_or(content_scale(window)));
}

Window::Native::~Native() {
    vkDestroySurfaceKHR(vulkan::instance(), surface, nullptr);
    glfw().DestroyWindow(window);
    glfw().Terminate();
}

Window::Window(int width, int height, std::optional<float> scale, const Uuid& preferred_gpu)
    : native_(width, height, scale),
      events_(native_.window),
      given_scale_(scale),
      screen_(Screen::open(native_.surface, pixels_of(native_.window), preferred_gpu)),
      font_(gpu(), false),
      imgui_(ImGui::CreateContext(), ImGui::DestroyContext) {
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
#if IMGUI_VERSION_NUM < 19110
    io.GetClipboardTextFn = [](void*) { return glfw().GetClipboardString(nullptr); };
    io.SetClipboardTextFn = [](void*, const char* text) { glfw().SetClipboardString(nullptr, text); };
#else
    ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
    platform.Platform_GetClipboardTextFn = [](ImGuiContext*) { return glfw().GetClipboardString(nullptr); };
    platform.Platform_SetClipboardTextFn = [](ImGuiContext*, const char* text) {
        glfw().SetClipboardString(nullptr, text);
    };
#endif
    glfw().ShowWindow(native_.window);
}

float Window::scale() const { return given_scale_.value_or(content_scale(native_.window)); }
bool Window::should_close() const { return glfw().WindowShouldClose(native_.window) != GLFW_FALSE; }
void Window::set_title(const std::string& title) { glfw().SetWindowTitle(native_.window, title.c_str()); }
void Window::hide() { glfw().HideWindow(native_.window); }
void Window::wake() { glfw().PostEmptyEvent(); }

void Window::upload_fonts() {
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    unsigned char* pixels = nullptr;
    int width = 0, height = 0;
    atlas.GetTexDataAsRGBA32(&pixels, &width, &height);
    PixelBuffer buffer;
    const std::span<std::uint32_t> copy = buffer.on_host(gpu(), {std::uint32_t(width), std::uint32_t(height)});
    std::memcpy(copy.data(), pixels, copy.size_bytes());
    font_.take(buffer);
    atlas.SetTexID(id_of(font_));
}

void Window::wait(std::chrono::duration<double> longest) {
    const bool is_busy = events_.are_waiting() || unsettled_frames_ > 0 || must_draw_ || longest <= 0s;
    if (!is_busy) glfw().WaitEventsTimeout(longest.count());
    if (!events_.are_waiting() || must_draw_) {
        std::this_thread::sleep_until(began_frame_ +
                                      (gpu().info().software ? shortest_software_frame : shortest_frame));
    }
    glfw().PollEvents();
}

const Input& Window::begin_frame() {
    const Clock::time_point now = Clock::now();
    const VkExtent2D size = pixels_of(native_.window);
    if (events_.was_uncovered() || size != size_) must_draw_ = true;
    size_ = size;
    Clock::duration elapsed = now - std::exchange(began_frame_, now);
    if (events_.are_waiting() && unsettled_frames_ > 0)
        elapsed = std::min<Clock::duration>(elapsed, longest_frame_in_burst);
    unsettled_frames_ = events_.are_waiting() ? settling_frames : std::max(unsettled_frames_ - 1, 0);

    ImGuiIO& io = ImGui::GetIO();
    // Some window managers ignore the limits on its size. The interface is then cut off, and not crushed.
    io.DisplaySize = {std::max(float(size.width), scale() * min_width / 2),
                      std::max(float(size.height), scale() * min_height / 2)};
    io.DeltaTime = std::max(std::chrono::duration<float>(elapsed).count(), 1e-6f);
    const Input& input = events_.next_frame(pixels_per_unit(native_.window));
    ImGui::NewFrame();
    return input;
}

void Window::end_frame(bool textures_changed) {
    ImGui::Render();
    const ImDrawData& data = *ImGui::GetDrawData();
    const DrawLists lists = data.CmdListsCount > 0 ? DrawLists(&data.CmdLists[0], data.CmdListsCount) : DrawLists();
    const std::size_t hash = hash_of(lists);
    if (std::exchange(drawn_hash_, hash) == hash && !textures_changed && !must_draw_) return;
    must_draw_ = !screen_->swapchain.present(lists, size_) && size_.width > 0;
}

}  // namespace trine::viewer
