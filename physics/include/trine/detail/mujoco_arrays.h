// Copies an mjModel into named arrays. It is compiled against the headers of whichever MuJoCo made the model, and calls
// none of its functions. apps/python/trine/_arrays.py does the same for Python.
#pragma once

#include <mujoco/mjxmacro.h>
#include <mujoco/mujoco.h>

#include <algorithm>
#include <type_traits>

#include "trine/detail/enumerators.h"
#include "trine/detail/model_arrays.h"

#if mjVERSION_HEADER < 3006000
#error "Trine reads models of MuJoCo 3.6.0 and newer, and these headers are older"
#endif

// mjModel differs between the versions that one program may hold, so the linker must not merge these functions.
namespace trine::detail {
namespace {

/// Leaves out the large arrays that only MuJoCo's own algorithms need.
inline bool is_wanted(std::string_view name) {
    static constexpr std::string_view prefixes[] = {
        "qpos",      "body_",       "jnt_",          "dof_",     "geom_",   "site_",     "cam_",
        "light_",    "hfield_",     "pair_",         "eq_",      "tendon_", "wrap_",     "actuator_",
        "sensor_",   "key_",        "exclude_",      "mat_",     "tex_",    "mesh_vert", "mesh_graph",
        "mesh_face", "mesh_normal", "mesh_texcoord", "mesh_poly"};
    return name != "tex_data" &&
           std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

template <class T>
Array copy_of(const T* values, std::size_t rows, std::size_t columns) {
    return {std::vector<double>(values, values + rows * columns), int(columns)};
}

// Inlining these two into the hundreds of calls below would take the compiler a minute.
template <class T>
[[gnu::noinline]] void add_row(ModelArrays& model, const char* name, const T& field) {
    if constexpr (std::is_array_v<T>) {
        model.arrays[name] = copy_of(field, 1, std::extent_v<T>);
    } else {
        model.arrays[name] = copy_of(&field, 1, 1);
    }
}

template <class T>
[[gnu::noinline]] void add_array(ModelArrays& model, const char* name, const T* values, std::size_t rows,
                                 std::size_t columns) {
    if (!is_wanted(name)) return;
    model.arrays[name] = copy_of(values, rows, columns);
    if (std::is_same_v<T, mjtNum>) model.quantities.emplace_back(name);
}

#pragma push_macro("X")
#pragma push_macro("XVEC")
#pragma push_macro("MJ_M")
#undef X
#undef XVEC
#undef MJ_M

// NOLINTNEXTLINE(readability-function-size): the macros expand to one line for each field
inline void add_arrays(ModelArrays& model, const mjModel& m) {
#define X(name) add_row(model, #name, m.name);
    MJMODEL_SIZES
#undef X

#define X(type, name, size) add_row(model, "opt." #name, m.opt.name);
#define XVEC X
    MJOPTION_FIELDS
#undef XVEC
#undef X

#define MJ_M(size) std::size_t(m.size)
#define X(type, name, rows, columns) add_array(model, #name, m.name, std::size_t(m.rows), columns);
    MJMODEL_POINTERS
#undef X
#undef MJ_M
}

#pragma pop_macro("MJ_M")
#pragma pop_macro("XVEC")
#pragma pop_macro("X")

inline void add_looks(ModelArrays& model, const mjModel& m) {
    add_row(model, "stat.extent", m.stat.extent);
    add_row(model, "vis.global.azimuth", m.vis.global.azimuth);
    add_row(model, "vis.headlight.active", m.vis.headlight.active);
    add_row(model, "vis.headlight.ambient", m.vis.headlight.ambient);
    add_row(model, "vis.headlight.diffuse", m.vis.headlight.diffuse);
    add_row(model, "vis.headlight.specular", m.vis.headlight.specular);
    add_row(model, "vis.map.haze", m.vis.map.haze);
    add_row(model, "vis.map.zfar", m.vis.map.zfar);
    add_row(model, "vis.map.znear", m.vis.map.znear);
    add_row(model, "vis.rgba.haze", m.vis.rgba.haze);
    model.texture_bytes.assign(m.tex_data, m.tex_data + m.ntexdata);
}

inline void add_names(ModelArrays& model, const mjModel& m) {
    const auto add = [&](const char* element, const int* addresses, const char* count) {
        std::vector<std::string>& names = model.names[element];
        names.resize(std::size_t(model.arrays.at(count).values[0]));
        for (std::size_t i = 0; i < names.size(); ++i) names[i] = m.names + addresses[i];
    };
    add("body", m.name_bodyadr, "nbody");
    add("joint", m.name_jntadr, "njnt");
    add("geom", m.name_geomadr, "ngeom");
    add("site", m.name_siteadr, "nsite");
    add("camera", m.name_camadr, "ncam");
    add("mesh", m.name_meshadr, "nmesh");
    add("flex", m.name_flexadr, "nflex");
    add("pair", m.name_pairadr, "npair");
    add("equality", m.name_eqadr, "neq");
    add("tendon", m.name_tendonadr, "ntendon");
    add("actuator", m.name_actuatoradr, model.arrays.contains("nactuator") ? "nactuator" : "nu");
    add("sensor", m.name_sensoradr, "nsensor");
    add("key", m.name_keyadr, "nkey");
    add("plugin", m.name_pluginadr, "nplugin");
}

inline const std::map<std::string, int>& mujoco_enums() {
    static const std::map<std::string, int> enums = [] {
        std::map<std::string, int> found;
        add_flags<mjtDisableBit>(found);
        add_flags<mjtEnableBit>(found);
        add_kinds<mjtIntegrator>(found);
        add_kinds<mjtJoint>(found);
        add_kinds<mjtGeom>(found);
        add_kinds<mjtEq>(found);
        add_kinds<mjtWrap>(found);
        add_kinds<mjtTrn>(found);
        add_kinds<mjtDyn>(found);
        add_kinds<mjtGain>(found);
        add_kinds<mjtBias>(found);
        add_kinds<mjtObj>(found);
        add_kinds<mjtSensor>(found);
        add_kinds<mjtDataType>(found);
        return found;
    }();
    return enums;
}

inline ModelArrays arrays_of(const mjModel& m) {
    ModelArrays model;
    model.name = m.names;
    model.version = mjVERSION_HEADER;
    model.enums = mujoco_enums();
    add_arrays(model, m);
    add_looks(model, m);
    add_names(model, m);
    return model;
}

}  // namespace
}  // namespace trine::detail
