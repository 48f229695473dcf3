// What a model looks like: its geoms, materials, lights and sky, as MuJoCo's viewer draws them.
#pragma once

#include "engine/scene/rigging.h"
#include "splatting/surfaces/ray_caster.h"

namespace trine::engine {

struct Appearance {
    splatting::SurfaceScene surfaces;
    std::vector<kernel::Mount> mounts;          ///< of the instances, and then of the lights
    std::map<std::pair<int, int>, int> meshes;  ///< the index in `surfaces`, by the geom's type and asset
    std::map<int, int> textures;                ///< the same, by the texture's id
};

/// What worlds may show although the model does not.
struct Spares {
    bool transparent_geoms = false, meshes = false, textures = false;

    bool operator==(const Spares&) const = default;
};

/// Throws InputError for an invalid look.
std::vector<int> visible_geoms(const physics::ModelArrays& m, const Look& look, bool with_transparent = false);

/// `geom_sizes` is empty, or [copy, geom, 3].
Appearance appearance_of(const physics::ModelArrays& m, const Look& look, std::span<const float> geom_sizes,
                         Spares spares = {});

/// Copies of a model in one world. They share the first one's lights, and its planes, which become infinite.
Appearance side_by_side(Appearance one, const physics::ModelArrays& m, int copies);

}  // namespace trine::engine
