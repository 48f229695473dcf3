// Everything that a model can ask for and Trine cannot do. Nothing that changes the physics is ignored silently.
#include <algorithm>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

/// The first element that uses each missing feature, and how many more do.
class MissingFeatures {
public:
    explicit MissingFeatures(const ModelArrays& m) : m_(m) {}

    void option(bool used, const std::string& feature) {
        if (used) add(feature, "<option>");
    }

    /// Tests each row of the array `key`, which has one for each `element`.
    template <class Uses>
    void each(std::string_view element, std::string_view key, const std::string& feature, Uses uses) {
        const Array& array = m_[key];
        for (int id = 0; id < array.rows(); ++id) {
            if (uses(array, id)) add(feature, m_.describe(element, id));
        }
    }

    void nonzero(std::string_view element, std::string_view key, const std::string& feature) {
        each(element, key, feature, [](const Array& array, int id) { return array.any(id); });
    }

    void any(std::string_view element, std::string_view count, const std::string& feature) {
        for (int id = 0; id < m_.count(count); ++id) add(feature, m_.describe(element, id));
    }

    void add(const std::string& feature, const std::string& element) {
        const auto found = std::ranges::find(missing_, feature, &Missing::feature);
        if (found != missing_.end()) {
            ++found->more;
        } else {
            missing_.push_back({feature, element});
        }
    }

    void report() const {
        if (missing_.empty()) return;
        std::string message = "the model needs what Trine does not support:";
        for (const Missing& item : missing_) {
            message += fmt::format("\n  {}: {}", item.feature, item.element);
            if (item.more > 0) message += fmt::format(" and {} more", item.more);
        }
        throw input_error("{}", message);
    }

private:
    struct Missing {
        std::string feature, element;
        int more = 0;
    };

    const ModelArrays& m_;
    std::vector<Missing> missing_;
};

template <std::size_t N>
const char* word_for(int value, const char* const (&words)[N]) {
    return value >= 0 && std::size_t(value) < N ? words[value] : "user";
}

// In the order of MuJoCo's enumerations.
// clang-format off
constexpr const char* dynamics_words[] = {"none", "integrator", "filter", "filterexact", "muscle", "dcmotor", "pid"};
constexpr const char* law_words[] = {"fixed", "affine", "muscle", "dcmotor", "orientation", "pid"};
constexpr const char* sensor_words[] = {
    "touch", "accelerometer", "velocimeter", "gyro", "force", "torque", "magnetometer", "rangefinder", "camprojection",
    "jointpos", "jointvel", "tendonpos", "tendonvel", "actuatorpos", "actuatorvel", "actuatorfrc", "jointactuatorfrc",
    "tendonactuatorfrc", "ballquat", "ballangvel", "jointlimitpos", "jointlimitvel", "jointlimitfrc", "tendonlimitpos",
    "tendonlimitvel", "tendonlimitfrc", "framepos", "framequat", "framexaxis", "frameyaxis", "framezaxis",
    "framelinvel", "frameangvel", "framelinacc", "frameangacc", "subtreecom", "subtreelinvel", "subtreeangmom",
    "insidesite", "distance", "normal", "fromto", "contact", "e_potential", "e_kinetic", "clock", "tactile", "plugin"};
// clang-format on
static_assert(std::size(sensor_words) == mjSENS_USER);

void check_options(const ModelArrays& m, MissingFeatures& missing) {
    missing.option(unsigned(m.count("opt.integrator")) >= integrator_names.size(), "an unknown integrator");
    missing.option(is_flag_enabled(m, mjENBL_SLEEP), "the sleep flag");
}

void check_structure(const ModelArrays& m, MissingFeatures& missing) {
    missing.any("flex", "nflex", "flex bodies");
    missing.any("plugin", "nplugin", "plugins");
    missing.nonzero("tendon", "tendon_stiffnesspoly", "polynomial stiffness");
    missing.nonzero("tendon", "tendon_dampingpoly", "polynomial damping");
    missing.nonzero("joint", "jnt_stiffnesspoly", "polynomial stiffness");
    for (int k = 0; k < m.count("nv"); ++k) {
        if (m["dof_dampingpoly"].any(k))
            missing.add("polynomial damping", m.describe("joint", m["dof_jntid"].integer(k)));
    }
}

void check_geoms(MissingFeatures& missing) {
    missing.nonzero("pair", "pair_adhesion", "contact adhesion");
    missing.nonzero("geom", "geom_surfacevel", "surface velocity (surfacevel)");
    missing.nonzero("geom", "geom_adhesion", "contact adhesion");
}

/// Whether the types are those that <pid> or <dcmotor> gives. Other mixtures of them are refused.
bool is_controller(int dynamics, int gain, int bias) {
    if (gain == mjGAIN_PID) return (dynamics == mjDYN_NONE || dynamics == mjDYN_PID) && bias == mjBIAS_AFFINE;
    return gain == mjGAIN_DCMOTOR && dynamics == mjDYN_DCMOTOR && bias == mjBIAS_DCMOTOR;
}

void check_actuators(const ModelArrays& m, MissingFeatures& missing) {
    for (int a = 0; a < m.count("nactuator"); ++a) {
        const std::string element = m.describe("actuator", a);
        const int transmission = m["actuator_trntype"].integer(a);
        const int dynamics = m["actuator_dyntype"].integer(a);
        const int gain = m["actuator_gaintype"].integer(a);
        const int bias = m["actuator_biastype"].integer(a);

        if (transmission > mjTRN_BODY) missing.add("orientation transmissions", element);
        if (is_controller(dynamics, gain, bias)) {
            const bool has_setpoint = (m["actuator_ctrlspec"].integer(a) & mjINPUT_POS) != 0;
            const bool follows = gain == mjGAIN_PID ? dynamics == mjDYN_PID
                                                    : m["actuator_dynprm"](a, 7) > 0 || m["actuator_gainprm"](a, 5) > 0;
            if (transmission == mjTRN_BODY) missing.add("a pid or dcmotor actuator on a body", element);
            if (follows && !has_setpoint) missing.add("a slew limit or an integral gain without a pos input", element);
            if (m["actuator_actlimited"].flag(a)) missing.add("an actrange on a pid or dcmotor actuator", element);
            continue;
        }
        if (dynamics > mjDYN_MUSCLE)
            missing.add(fmt::format("{} activation dynamics", word_for(dynamics, dynamics_words)), element);
        if (gain > mjGAIN_MUSCLE) missing.add(fmt::format("the {} gain type", word_for(gain, law_words)), element);
        if (bias > mjBIAS_MUSCLE)
            missing.add(fmt::format("the {} bias type", bias == mjBIAS_USER ? "user" : law_words[bias]), element);
        if (m["actuator_actnum"].integer(a) > 1) missing.add("several activations (actdim)", element);
    }
    missing.nonzero("actuator", "actuator_delay", "control delay");
    missing.nonzero("actuator", "actuator_damping", "actuator damping");
    missing.nonzero("actuator", "actuator_dampingpoly", "actuator damping");
    missing.nonzero("actuator", "actuator_armature", "actuator armature");
}

void check_sensors(const ModelArrays& m, MissingFeatures& missing) {
    for (int s = 0; s < m.count("nsensor"); ++s) {
        const int type = m["sensor_type"].integer(s);
        const std::string element = m.describe("sensor", s);
        if (!is_supported_sensor(type)) missing.add(fmt::format("{} sensors", word_for(type, sensor_words)), element);
        if (type == mjSENS_RANGEFINDER &&
            (m["sensor_objtype"].integer(s) != mjOBJ_SITE || m["sensor_intprm"].integer(s) != 1 << mjRAYDATA_DIST)) {
            missing.add("a rangefinder on a camera, or with data other than dist", element);
        }
        for (const std::vector<int>& side : sensed_geoms(m, s)) {
            if (std::ranges::any_of(side, [&](int g) { return m["geom_type"].integer(g) == mjGEOM_HFIELD; }))
                missing.add("the distance to a height field", element);
            if (std::ranges::any_of(side, [&](int g) { return m["geom_type"].integer(g) == mjGEOM_SDF; }))
                missing.add("the distance to an sdf geom", element);
        }
        if (type == mjSENS_INSIDESITE && m["sensor_objtype"].integer(s) == mjOBJ_BODY) {
            const int body = m["sensor_objid"].integer(s);
            if (body > 0 && m["body_mass"](body) < mjMINVAL && m["body_subtreemass"](body) >= mjMINVAL)
                missing.add("an insidesite sensor on a massless body with children", element);
        }
        for (const std::string role : {"sensor_obj", "sensor_ref"}) {
            const bool camera = m[role + "type"].integer(s) == mjOBJ_CAMERA && m[role + "id"].integer(s) >= 0;
            if (camera && m["cam_mode"].flag(m[role + "id"].integer(s)))
                missing.add("a sensor on a tracking camera", element);
        }
    }
    missing.nonzero("sensor", "sensor_delay", "sensor delay");
    missing.nonzero("sensor", "sensor_interval", "sensor intervals");
}

}  // namespace

void refuse_unsupported(const ModelArrays& m) {
    MissingFeatures missing(m);
    check_options(m, missing);
    check_structure(m, missing);
    check_geoms(missing);
    check_actuators(m, missing);
    check_sensors(m, missing);
    missing.report();
}

}  // namespace trine::physics
