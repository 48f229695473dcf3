// Textures, and their mipmaps.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "splatting/surfaces/tables.h"

namespace trine::splatting {

struct Texture {
    int width = 0, height = 0;  ///< of a face
    bool cube = false;
    std::vector<std::uint32_t> texels;  ///< [face, y, x] as RGBA bytes, for one face or a cube's six
};

struct Mipmaps {
    explicit Mipmaps(std::span<const Texture> given);

    std::vector<kernel::Mipmap> textures;
    std::vector<kernel::MipLevel> levels;
    std::vector<std::uint32_t> texels;
};

}  // namespace trine::splatting
