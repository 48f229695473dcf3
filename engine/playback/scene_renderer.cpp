#include "engine/playback/scene_renderer.h"

#include <bit>

#include "engine/plots/colour.h"
#include "splatting/cameras/lens_model.h"

namespace trine::engine {
namespace {

std::vector<std::uint32_t> sequential_palette() {
    std::vector<std::uint32_t> palette(256);
    for (std::size_t i = 0; i < palette.size(); ++i) {
        const plots::Colour colour = plots::colour_of(plots::ColourMap::sequential, double(i) / 255);
        const auto byte = [&](int channel) { return std::uint8_t(std::lround(255 * colour[channel])); };
        palette[i] = std::bit_cast<std::uint32_t>(std::array<std::uint8_t, 4>{byte(0), byte(1), byte(2), 255});
    }
    return palette;
}

}  // namespace

std::optional<Hit> SceneRenderer::probe(const Eigen::Vector2f& place) {
    const Eigen::Array2f pixel = place.array() * Eigen::Array2f(latest_.width, latest_.height);
    if (latest_.width == 0 || !(place.array() >= 0 && place.array() < 1).all()) return std::nullopt;
    const auto [depth, segment] = read_pixel(std::size_t(pixel.y()) * latest_.width + std::size_t(pixel.x()));
    if (!(depth > 0)) return std::nullopt;
    const Eigen::Vector3f ray = splatting::ray_through(splatting::intrinsics_of(latest_), pixel);
    return Hit{latest_.position + depth * (latest_.rotation * ray), segment};
}

SplatRenderer::SplatRenderer(Device& device)
    : SceneRenderer(device), rasteriser_(queue()), palette_(queue().upload(sequential_palette())) {}

RenderedImage SplatRenderer::draw(const Camera& camera, const SplatStyle& style) {
    for (int set = 0; set < rasteriser_.set_count(); ++set) rasteriser_.set(set).crop = style.crop;
    latest_time_ = style.options.time;
    RenderOptions options = style.options;
    options.depth = style.view == SplatStyle::View::depth;
    std::optional<splatting::Palette> palette;
    if (style.view == SplatStyle::View::overdraw) {
        rasteriser_.render_overdraw(camera, options);
        palette.emplace(splatting::Palette{palette_, Layer::expected_depth, 0.5f, SplatStyle::max_overdraw});
    } else {
        rasteriser_.render(camera, options);
        if (options.depth)
            palette.emplace(splatting::Palette{palette_, Layer::median_depth, style.far_depth, style.near_depth});
    }
    rasteriser_.resolve(pixels_, palette);
    rasteriser_.finish();
    return {latest_ = camera, pixels_};
}

std::pair<float, int> SplatRenderer::read_pixel(std::size_t index) {
    rasteriser_.render(latest_, {.degree = 0, .depth = true, .time = latest_time_});
    return {rasteriser_.read(Layer::median_depth, index), -1};
}

}  // namespace trine::engine
