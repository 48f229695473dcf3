#include "splatting/surfaces/textures.h"

#include <algorithm>
#include <array>
#include <bit>

#include "foundation/error.h"

namespace trine::splatting {
namespace {

using kernel::MipLevel;
using Texel = std::array<std::uint8_t, 4>;

constexpr std::size_t max_texels = std::size_t{1} << 29;  // with their mipmaps, within Vulkan's 4 GiB

/// Appends the next mip level, by a box filter.
MipLevel halve(MipLevel large, std::vector<std::uint32_t>& texels) {
    const MipLevel small{int(texels.size()), std::max(large.width / 2, 1), std::max(large.height / 2, 1)};
    const auto edge = [](int i, int from, int to) { return int(std::int64_t(i) * from / to); };
    for (int y = 0; y < small.height; ++y) {
        for (int x = 0; x < small.width; ++x) {
            std::array<int, 4> sums{};
            int count = 0;
            for (int v = edge(y, large.height, small.height); v < edge(y + 1, large.height, small.height); ++v) {
                for (int u = edge(x, large.width, small.width); u < edge(x + 1, large.width, small.width);
                     ++u, ++count) {
                    const auto texel = std::bit_cast<Texel>(texels[large.first_texel + v * large.width + u]);
                    std::ranges::transform(sums, texel, sums.begin(), std::plus());
                }
            }
            Texel mean;
            std::ranges::transform(sums, mean.begin(),
                                   [&](int sum) { return std::uint8_t((sum + count / 2) / count); });
            texels.push_back(std::bit_cast<std::uint32_t>(mean));
        }
    }
    return small;
}

}  // namespace

Mipmaps::Mipmaps(std::span<const Texture> given) {
    for (const Texture& texture : given) {
        if (texels.size() + texture.texels.size() > max_texels) {
            throw input_error("the textures have more than {} texels in all", max_texels);
        }
        const std::size_t area = std::size_t(texture.width) * texture.height;
        const int count = int(std::bit_width(unsigned(std::max(texture.width, texture.height))));
        textures.push_back({int(levels.size()), count, texture.texels.size() > area ? count : 0, int(!texture.cube)});
        for (std::span<const std::uint32_t> rest = texture.texels; !rest.empty(); rest = rest.subspan(area)) {
            levels.push_back({int(texels.size()), texture.width, texture.height});
            texels.insert(texels.end(), rest.begin(), rest.begin() + std::ptrdiff_t(area));
            for (int level = 1; level < count; ++level) levels.push_back(halve(levels.back(), texels));
        }
    }
}

}  // namespace trine::splatting
