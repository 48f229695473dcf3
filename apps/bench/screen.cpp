// screen/<hd,uhd>/<backend>: one picture's way from the renderer's buffer into the window's texture.
#include "apps/bench/benchmarks.h"
#include "apps/viewer/display/images.h"

namespace trine::bench {
namespace {

void hand_over(benchmark::State& state, VkExtent2D size, Backend backend, bool through_host) {
    const std::unique_ptr<Queue> queue = open_queue({.backend = backend});
    viewer::Gpu gpu(queue->device().info().uuid);
    require_real(gpu.info());
    Buffer<std::uint32_t> pixels(queue->device(), std::size_t(size.width) * size.height);
    queue->zero(pixels);
    viewer::PixelBuffer buffer;
    viewer::Texture texture(gpu, true);
    const auto once = [&] {
        through_host ? queue->download(buffer.on_host(gpu, size), pixels) : buffer.fill(gpu, *queue, pixels, size);
        texture.take(buffer);
    };
    warm_up(backend, once);
    if (!through_host && !buffer.is_shared()) throw make_error("the display does not share its memory");
    while (state.KeepRunning()) once();
}

}  // namespace

void add_screen_benchmarks() {
    for (const auto& [name, size] : {std::pair("hd", VkExtent2D{1920, 1080}), {"uhd", {3840, 2160}}}) {
        for (const Backend backend : {Backend::cuda, Backend::vulkan}) {
            for (const bool host : {false, true}) {
                add(fmt::format("screen/{}{}/{}", name, host ? "_through_host" : "", name_of(backend)),
                    [extent = size, backend, host](benchmark::State& state) {
                        hand_over(state, extent, backend, host);
                    });
            }
        }
    }
}

}  // namespace trine::bench
