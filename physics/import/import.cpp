// The options, joint labels and keyframes of a model, and the order of the other parts.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "physics/import/parts.h"
#include "physics/parameters.h"

namespace trine::physics {
namespace {

using namespace kernel;

void add_components(Labels& labels, const std::string& name, std::initializer_list<const char*> components,
                    const char* unit) {
    for (const char* component : components) labels.add(fmt::format("{}.{}", name, component), unit);
}

void label_joints(const ModelArrays& m, Model& model) {
    for (int j = 0; j < m.count("njnt"); ++j) {
        const std::string name = m.label("joint", j);
        const int kind = model.joints[j].kind;
        if (kind == JOINT_FREE) {
            add_components(model.qpos, name, {"x", "y", "z"}, "m");
            add_components(model.qvel, name, {"vx", "vy", "vz"}, "m/s");
        }
        if (kind <= JOINT_BALL) {
            add_components(model.qpos, name, {"qw", "qx", "qy", "qz"}, "1");
            add_components(model.qvel, name, {"wx", "wy", "wz"}, "rad/s");
        } else {
            model.qpos.add(name, kind == JOINT_SLIDE ? "m" : "rad");
            model.qvel.add(name, kind == JOINT_SLIDE ? "m/s" : "rad/s");
        }
    }
}

void import_keyframes(const ModelArrays& m, Model& model) {
    const std::vector<double>& qpos0 = m["qpos0"].values;
    model.initial = {.qpos = {qpos0.begin(), qpos0.end()},
                     .qvel = std::vector<float>(m.count("nv")),
                     .act = std::vector<float>(m.count("na")),
                     .ctrl = std::vector<float>(m.count("nu"))};
    for (int b = 0; b < m.count("nbody"); ++b) {
        if (model.bodies[b].mocap == NONE) continue;
        model.mocap_names.push_back(m.label("body", b));
        std::ranges::copy(m["body_pos"].reals(b), std::back_inserter(model.initial.mocap_pos));
        std::ranges::copy(m["body_quat"].reals(b), std::back_inserter(model.initial.mocap_quat));
    }
    for (int k = 0; k < m.count("nkey"); ++k) {
        model.keyframes.push_back({m.label("key", k), m["key_qpos"].reals(k), m["key_qvel"].reals(k),
                                   m["key_act"].reals(k), m["key_ctrl"].reals(k), m["key_mpos"].reals(k),
                                   m["key_mquat"].reals(k), m["key_time"].real(k)});
    }
}

ConstraintOptions constraint_options(const ModelArrays& m) {
    return {.elliptic = int(m.count("opt.cone") == mjCONE_ELLIPTIC),
            .iterations = m.count("opt.iterations"),
            .noslip_iterations = m.count("opt.noslip_iterations"),
            .warmstart = int(!is_disabled(m, mjDSBL_WARMSTART)),
            .multiccd = int(!is_disabled(m, mjDSBL_MULTICCD)),
            .nativeccd = int(!is_disabled(m, mjDSBL_NATIVECCD)),
            .noslip_tolerance = m["opt.noslip_tolerance"].real()};
}

Model import_options(const ModelArrays& m) {
    Model model{.name = m.model_name, .timestep = m["opt.timestep"]()};
    if (!std::isnormal(float(model.timestep)) || model.timestep < 0) {
        throw input_error("the timestep must be positive, and is {}", model.timestep);
    }
    static_assert(mjINT_RK4 == int(Integrator::runge_kutta) && mjINT_IMPLICITFAST == int(Integrator::implicit_fast));
    model.integrator = Integrator(m.count("opt.integrator"));
    model.implicit_damping = model.is_implicit() || !is_disabled(m, mjDSBL_EULERDAMP);
    model.constraints = constraint_options(m);
    model.exact_diagonal = is_flag_enabled(m, mjENBL_DIAGEXACT);
    return model;
}

void import_names(const ModelArrays& m, Model& model) {
    const auto labels = [&](const char* element, const char* count) {
        std::vector<std::string> names;
        for (int id = 0; id < m.count(count); ++id) names.push_back(m.label(element, id));
        return names;
    };
    model.body_names = labels("body", "nbody");
    model.joint_names = labels("joint", "njnt");
    model.geom_names = labels("geom", "ngeom");
    model.site_names = labels("site", "nsite");
    model.camera_names = labels("camera", "ncam");
    model.tendon_names = labels("tendon", "ntendon");
    model.equality_names = labels("equality", "neq");
    model.material_count = m.count("nmat");
    model.texture_count = m.count("ntex");
}

void import_fields(const ModelArrays& m, Model& model) {
    for (std::size_t i = 0; i < model_fields.size(); ++i) {
        const std::vector<double>& values = m[array_name(model_fields[i])].values;
        if (const int count = element_count(model_fields[i], model); size_of(values) != count)
            throw input_error("the model's {} has {} values, and needs {}", model_fields[i].name, values.size(), count);
        model.fields[i].assign(values.begin(), values.end());
    }
    const auto disable = [&](bool is_off, std::initializer_list<ModelField> fields) {
        for (const ModelField field : fields) model.disabled_fields[std::size_t(field)] = is_off;
    };
    using enum ModelField;
    disable(is_disabled(m, mjDSBL_GRAVITY), {gravity});
    disable(is_disabled(m, mjDSBL_SPRING), {jnt_stiffness, tendon_stiffness});
    disable(is_disabled(m, mjDSBL_DAMPER), {dof_damping, tendon_damping});
    disable(is_disabled(m, mjDSBL_FRICTIONLOSS | mjDSBL_CONSTRAINT), {dof_frictionloss, tendon_frictionloss});
    disable(!has_passive_forces(m), {density, viscosity, body_gravcomp});
}

}  // namespace

int integrator_code(std::string_view name) {
    const auto* const found = std::ranges::find(integrator_names, name);
    if (found != integrator_names.end()) return int(found - integrator_names.begin());
    throw input_error("the integrator must be one of {}, and is '{}'", fmt::join(integrator_names, ", "), name);
}

FrameSource find_frame(const ModelArrays& arrays, std::string_view name) {
    for (const auto& [element, type] : {std::pair("body", mjOBJ_XBODY), {"site", mjOBJ_SITE}, {"geom", mjOBJ_GEOM}}) {
        for (int id = 0; id < arrays.count(fmt::format("n{}", element)); ++id) {
            const std::string label = arrays.label(element, id);
            if (name == label || name == fmt::format("{}:{}", element, label)) return source_of(arrays, type, id);
        }
    }
    throw input_error("the model has no body, site or geom '{}'", name);
}

Model import_model(const ModelArrays& arrays) {
    refuse_unsupported(arrays);
    Model model = import_options(arrays);
    import_articulation(arrays, model);
    label_joints(arrays, model);
    import_coordinates(arrays, model);
    import_actuators(arrays, model);
    import_equalities(arrays, false, model);
    index_jacobian_by_dof(model);
    import_geoms(arrays, model);
    import_shapes(arrays, model);
    import_pairs(arrays, model);
    import_sensors(arrays, model);
    import_keyframes(arrays, model);
    import_names(arrays, model);
    import_fields(arrays, model);
    for (int e = 0; e < arrays.count("neq"); ++e) model.eq_active0.push_back(arrays["eq_active0"].real(e));
    return model;
}

Model import_model(const ModelArrays& arrays, const std::filesystem::path& file) {
    try {
        return import_model(arrays);
    } catch (const InputError& error) {
        throw input_error("{}: {}", file.string(), error.what());
    }
}

bool Model::may_be_nonzero(ModelField field) const {
    if (disabled_fields[std::size_t(field)]) return false;
    return changed_fields[std::size_t(field)] || std::ranges::any_of(values(field), [](float x) { return x != 0; });
}

const Keyframe& Model::keyframe(std::string_view wanted) const {
    std::vector<std::string_view> names;
    for (const Keyframe& key : keyframes) {
        if (key.name == wanted) return key;
        names.push_back(key.name);
    }
    if (names.empty()) throw input_error("there is no keyframe '{}': the model has none", wanted);
    throw input_error("there is no keyframe '{}'; the model has {}", wanted, fmt::join(names, ", "));
}

}  // namespace trine::physics
