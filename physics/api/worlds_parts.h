// What a Worlds holds. Cameras share it.
#pragma once

#include "physics/api/compiled_model.h"
#include "trine/worlds.h"

namespace trine::detail {

struct WorldsParts {
    WorldsParts(const Model& given, const WorldsOptions& options);

    static const std::shared_ptr<WorldsParts>& of(Worlds& given) { return given.parts_; }

    void require_whole(Field field, std::size_t size) const;
    void require_writable(Field field, std::size_t size) const;

    Model model;
    std::unique_ptr<Queue> queue;
    DeviceChoice device;
    physics::Worlds worlds;
    physics::Report report;
};

}  // namespace trine::detail
