// What cameras see of model fields that differ from the model's own values, and perhaps between worlds.
#pragma once

#include "engine/scene/appearance.h"
#include "engine/scene/update_looks.h"
#include "physics/device_fields.h"

namespace trine::engine {

/// What the fields that have been changed need of the cameras' tables.
struct LookNeeds {
    int copies = 0;  ///< 0 if the model's own values serve; else 1, or one for each world
    bool intrinsics = false;
    Spares spares;

    explicit LookNeeds(const physics::DeviceFields* fields);
    bool operator==(const LookNeeds&) const = default;
};

class WorldLooks {
public:
    /// `appearance` has all the mounts, and is the ray caster's scene, apart from its triangles and texels.
    WorldLooks(Queue& queue, const physics::ModelArrays& m, const Look& look, const Appearance& appearance,
               splatting::RayCaster& ray_caster, int copies);

    /// These queue their work, and allocate nothing. `model_mounts` has the model's own values.
    void update(const physics::DeviceFields& fields, const Buffer<kernel::Mount>& model_mounts);
    void update_intrinsics(const RiggedCamera& camera, Buffer<kernel::vec4>& intrinsics);

    [[nodiscard]] const Buffer<kernel::Mount>& mounts() const { return mounts_; }
    [[nodiscard]] const Buffer<kernel::vec4>& masses() const { return masses_; }

private:
    Queue& queue_;
    int copies_;
    Buffer<kernel::DrawnGeom> geoms_;
    Buffer<kernel::DrawnMesh> meshes_;
    Buffer<kernel::FixedMaterial> fixed_materials_;
    Buffer<kernel::DrawnTexture> textures_;
    Buffer<kernel::Light> model_lights_, lights_;
    Buffer<kernel::Instance> instances_;
    Buffer<kernel::PhongMaterial> materials_;
    Buffer<kernel::Mount> mounts_;
    Buffer<kernel::vec4> masses_;
    kernel::UpdateLooksArgs args_{};
};

}  // namespace trine::engine
