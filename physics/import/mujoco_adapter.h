// Copies an mjModel into named arrays. Header-only, so that it is compiled against the headers of
// whichever MuJoCo made the model, and calls none of its functions.
#pragma once

#include <mujoco/mjmodel.h>
#include <mujoco/mjxmacro.h>

#include "physics/import/model_arrays.h"

namespace trine::physics {
namespace adapter {

/// Large arrays that only drawing, or MuJoCo's own collision code, needs.
inline bool is_skipped(std::string_view name) {
    for (const char* prefix :
         {"tex_", "skin_", "oct_", "bvh_", "mesh_facenormal", "mesh_facetex", "mesh_normal", "mesh_tex", "mesh_poly"}) {
        if (name.starts_with(prefix)) return true;
    }
    return false;
}

template <class T>
void add(ModelArrays& model, const char* name, const T* values, std::size_t rows = 1, std::size_t columns = 1) {
    if (!is_skipped(name)) model.arrays[name] = {std::vector<double>(values, values + rows * columns), int(columns)};
}

template <class T, std::size_t N>
void add(ModelArrays& model, const char* name, const T (*values)[N], std::size_t rows, std::size_t columns) {
    add(model, name, &(*values)[0], rows, columns);
}

inline void add_names(ModelArrays& model, const mjModel& m, const char* element, const int* addresses, std::size_t n) {
    auto& names = model.names[element];
    for (std::size_t i = 0; i < n; ++i) names.emplace_back(m.names + addresses[i]);
}

}  // namespace adapter

// NOLINTNEXTLINE(readability-function-size): the macros expand to one line for each field
inline ModelArrays arrays_of(const mjModel& m) {
    ModelArrays model{.model_name = m.names};

#define X(name) adapter::add(model, #name, &m.name);
    MJMODEL_SIZES
#undef X

#define X(type, name, size) adapter::add(model, "opt." #name, &m.opt.name, 1, size);
#define XVEC X
    MJOPTION_FIELDS
#undef XVEC
#undef X

#undef MJ_M
#define MJ_M(size) std::size_t(m.size)
#define X(type, name, rows, columns) adapter::add(model, #name, m.name, m.rows, columns);
    MJMODEL_POINTERS
#undef X
#undef MJ_M
#define MJ_M(size) size

    adapter::add_names(model, m, "body", m.name_bodyadr, m.nbody);
    adapter::add_names(model, m, "joint", m.name_jntadr, m.njnt);
    adapter::add_names(model, m, "geom", m.name_geomadr, m.ngeom);
    adapter::add_names(model, m, "site", m.name_siteadr, m.nsite);
    adapter::add_names(model, m, "mesh", m.name_meshadr, m.nmesh);
    adapter::add_names(model, m, "flex", m.name_flexadr, m.nflex);
    adapter::add_names(model, m, "pair", m.name_pairadr, m.npair);
    adapter::add_names(model, m, "equality", m.name_eqadr, m.neq);
    adapter::add_names(model, m, "tendon", m.name_tendonadr, m.ntendon);
    adapter::add_names(model, m, "actuator", m.name_actuatoradr, model["name_actuatoradr"].rows());
    adapter::add_names(model, m, "sensor", m.name_sensoradr, m.nsensor);
    adapter::add_names(model, m, "key", m.name_keyadr, m.nkey);
    adapter::add_names(model, m, "plugin", m.name_pluginadr, m.nplugin);
    return model;
}

}  // namespace trine::physics
