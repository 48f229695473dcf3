// From the renderer to the image that a window would present, with no window.
#include "apps/viewer/display/swapchain.h"
#include "apps/viewer/render_thread.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

using namespace viewer;

class Presenting : public LongKernelTest {
protected:
    void SetUp() override {
        LongKernelTest::SetUp();
        if (IsSkipped() || HasFailure()) return;
        if (survey(Backend::vulkan).devices.empty()) GTEST_SKIP() << "there is no Vulkan device to draw with";
        gpu.emplace(device->info().uuid);
    }

    /// With a list that has the picture at (5, 3).
    static void with_list(Gpu& on, const PixelBuffer& buffer, const std::function<void(DrawLists)>& use) {
        Texture texture(on, true);
        texture.take(buffer);
        const std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> imgui(ImGui::CreateContext(),
                                                                           ImGui::DestroyContext);
        const ImVec2 corner(5, 3), far(corner.x + float(buffer.size().width), corner.y + float(buffer.size().height));
        unsigned char* unused = nullptr;
        ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&unused, nullptr, nullptr);
        ImGui::GetIO().IniFilename = nullptr;
        ImGui::GetIO().DisplaySize = far;
        ImGui::NewFrame();
        ImDrawList* list = ImGui::GetBackgroundDrawList();
        list->AddImage(id_of(texture), corner, far);
        ImGui::Render();
        use(std::array<const ImDrawList*, 1>{list});
    }

    /// In RGB.
    std::vector<std::uint8_t> presented(const PixelBuffer& buffer, VkFormat format) {
        engine::Pixels pixels;
        with_list(*gpu, buffer, [&](DrawLists lists) {
            pixels = Compositor(*gpu, format).capture(lists, {{5, 3}, buffer.size()});
        });
        return pixels.bytes;
    }

    std::optional<Gpu> gpu;
};

std::vector<float> in_units(const std::vector<std::uint8_t>& bytes) {
    std::vector<float> values;
    for (const std::uint8_t byte : bytes) values.push_back(float(byte) / 255);
    return values;
}

std::vector<float> without_alpha(const std::vector<float>& rgba) {
    std::vector<float> rgb;
    for (std::size_t i = 0; i < rgba.size(); ++i) {
        if (i % 4 < 3) rgb.push_back(std::clamp(rgba[i], 0.0f, 1.0f));
    }
    return rgb;
}

TEST_P(Presenting, ShowsEveryByteThatWasDrawnAndKeepsItOnAGpu) {
    PixelBuffer buffer;
    for (const VkExtent2D size : {VkExtent2D{64, 48}, {1921, 1079}, {333, 7}}) {
        std::vector<std::uint32_t> pixels(size.width * size.height);
        std::vector<std::uint8_t> rgb;
        for (std::uint32_t i = 0; i < pixels.size(); ++i) {
            pixels[i] = (i + size.width) * 2654435761U;
            for (const int shift : {0, 8, 16}) rgb.push_back(std::uint8_t(pixels[i] >> shift));
        }
        buffer.fill(*gpu, *queue, queue->upload(pixels), size);
        EXPECT_EQ(buffer.is_shared(), GetParam() != Backend::cpu);
        for (const VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM})
            EXPECT_TRUE(presented(buffer, format) == rgb) << size.width;
    }
}

TEST_P(Presenting, ShowsWhatThePaintersThreadRendered) {
    const std::vector<Splats> splats{random_splats(2000, 1, 0.1f)};
    const auto renderer = std::make_shared<engine::SplatRenderer>(*device);
    renderer->rasteriser().add(splats[0]);
    RenderThread render_thread(*gpu, renderer, [] {});
    render_thread.min_detail = RenderThread::Detail::finest;
    for (const float distance : {3.0f, 2.5f, 4.0f, 3.5f}) {  // cycles through the triple buffer
        const Camera camera = camera_before(distance, 160, 96);
        render_thread.request_frame({[&](const Camera& lens, bool) { return renderer->draw(lens, {}); }}, camera,
                                    nullptr);
        const Frame* frame = nullptr;
        while ((frame = render_thread.collect()) == nullptr) {
            ASSERT_EQ(render_thread.take_error(), "");
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        const std::vector<float> shown = in_units(presented(frame->buffer, VK_FORMAT_B8G8R8A8_UNORM));
        constexpr double bytes_alone = 55;  // dB; rounding to them gives 59
        EXPECT_GT(measured("psnr", psnr(shown, without_alpha(draw_by_definition({{splats[0]}}, camera).rgba))),
                  bytes_alone);
    }
}

TEST_P(Presenting, ASwapchainTakesSharedPicturesThroughChangesOfSize) {
    if (vkCreateHeadlessSurfaceEXT == nullptr) GTEST_SKIP() << "the driver has no surface without a window";
    const VkHeadlessSurfaceCreateInfoEXT info{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    ASSERT_EQ(vkCreateHeadlessSurfaceEXT(vulkan::instance(), &info, nullptr, &surface), VK_SUCCESS);
    {
        const std::unique_ptr<Screen> screen = Screen::open(surface, {64, 64}, device->info().uuid);
        PixelBuffer buffer;
        for (const VkExtent2D size : {VkExtent2D{640, 480}, {1920, 1080}, {333, 77}}) {
            buffer.fill(screen->gpu, *queue, queue->upload(std::vector(size.width * size.height, 0xff0080ffU)), size);
            EXPECT_EQ(buffer.is_shared(), GetParam() != Backend::cpu);
            with_list(screen->gpu, buffer, [&](DrawLists lists) {
                for (int frame = 0; frame < 8; ++frame) EXPECT_TRUE(screen->swapchain.present(lists, size));
            });
        }
    }
    vkDestroySurfaceKHR(vulkan::instance(), surface, nullptr);
}

ON_EVERY_BACKEND(Presenting);

}  // namespace
}  // namespace trine::test
