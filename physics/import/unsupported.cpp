// Everything that a model can ask for and Trine cannot do. Nothing that changes the physics is ignored silently.
#include <algorithm>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

/// The first element that uses each missing feature, and how many more do.
class Gaps {
public:
    explicit Gaps(const ModelArrays& m) : m_(m) {}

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
        const auto found = std::ranges::find(gaps_, feature, &Gap::feature);
        if (found != gaps_.end()) {
            ++found->more;
        } else {
            gaps_.push_back({feature, element});
        }
    }

    void report() const {
        if (gaps_.empty()) return;
        std::string message = "the model needs what Trine does not support:";
        for (const Gap& gap : gaps_) {
            message += fmt::format("\n  {}: {}", gap.feature, gap.element);
            if (gap.more > 0) message += fmt::format(" and {} more", gap.more);
        }
        throw input_error("{}", message);
    }

private:
    struct Gap {
        std::string feature, element;
        int more = 0;
    };

    const ModelArrays& m_;
    std::vector<Gap> gaps_;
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

void check_options(const ModelArrays& m, Gaps& gaps) {
    const int enabled = m.count("opt.enableflags");
    gaps.option(unsigned(m.count("opt.integrator")) >= integrator_names.size(), "an unknown integrator");
    gaps.option((enabled & mjENBL_OVERRIDE) != 0, "the override flag");
    gaps.option((enabled & mjENBL_SLEEP) != 0, "the sleep flag");
}

void check_structure(const ModelArrays& m, Gaps& gaps) {
    gaps.any("flex", "nflex", "flex bodies");
    gaps.any("plugin", "nplugin", "plugins");
    gaps.nonzero("tendon", "tendon_armature", "tendon armature");
    gaps.nonzero("tendon", "tendon_actfrclimited", "a tendon's actuatorfrcrange");
    gaps.nonzero("tendon", "tendon_stiffnesspoly", "polynomial stiffness");
    gaps.nonzero("tendon", "tendon_dampingpoly", "polynomial damping");
    gaps.nonzero("joint", "jnt_stiffnesspoly", "polynomial stiffness");
    for (int k = 0; k < m.count("nv"); ++k) {
        if (m["dof_dampingpoly"].any(k)) gaps.add("polynomial damping", m.describe("joint", m["dof_jntid"].integer(k)));
    }
}

void check_geoms(const ModelArrays& m, Gaps& gaps) {
    gaps.each("geom", "geom_type", "signed distance fields (sdf)",
              [](const Array& types, int g) { return types.integer(g) == mjGEOM_SDF; });
    gaps.each(
        "pair", "pair_friction", "friction that differs between the two tangents", [&](const Array& friction, int p) {
            const int rows = m["pair_dim"].integer(p);
            return (rows >= 3 && friction(p, 0) != friction(p, 1)) || (rows == 6 && friction(p, 3) != friction(p, 4));
        });
    gaps.nonzero("pair", "pair_adhesion", "contact adhesion");
    gaps.nonzero("geom", "geom_surfacevel", "surface velocity (surfacevel)");
    gaps.nonzero("geom", "geom_adhesion", "contact adhesion");
}

void check_actuators(const ModelArrays& m, Gaps& gaps) {
    for (int a = 0; a < m.count("nactuator"); ++a) {
        const std::string element = m.describe("actuator", a);
        const int transmission = m["actuator_trntype"].integer(a);
        const int dynamics = m["actuator_dyntype"].integer(a);
        const int gain = m["actuator_gaintype"].integer(a);
        const int bias = m["actuator_biastype"].integer(a);

        if (transmission == mjTRN_SLIDERCRANK) gaps.add("slider-crank transmissions", element);
        if (transmission > mjTRN_BODY) gaps.add("orientation transmissions", element);
        if (dynamics > mjDYN_MUSCLE)
            gaps.add(fmt::format("{} activation dynamics", word_for(dynamics, dynamics_words)), element);
        if (gain > mjGAIN_MUSCLE) gaps.add(fmt::format("the {} gain type", word_for(gain, law_words)), element);
        if (bias > mjBIAS_MUSCLE)
            gaps.add(fmt::format("the {} bias type", bias == mjBIAS_USER ? "user" : law_words[bias]), element);
        if (m["actuator_actnum"].integer(a) > 1) gaps.add("several activations (actdim)", element);
    }
    gaps.nonzero("actuator", "actuator_delay", "control delay");
    gaps.nonzero("actuator", "actuator_damping", "actuator damping");
    gaps.nonzero("actuator", "actuator_dampingpoly", "actuator damping");
    gaps.nonzero("actuator", "actuator_armature", "actuator armature");
}

void check_sensors(const ModelArrays& m, Gaps& gaps) {
    for (int s = 0; s < m.count("nsensor"); ++s) {
        const int type = m["sensor_type"].integer(s);
        const std::string element = m.describe("sensor", s);
        if (!knows_sensor(type)) gaps.add(fmt::format("{} sensors", word_for(type, sensor_words)), element);
        if (type == mjSENS_RANGEFINDER &&
            (m["sensor_objtype"].integer(s) != mjOBJ_SITE || m["sensor_intprm"].integer(s) != 1 << mjRAYDATA_DIST)) {
            gaps.add("a rangefinder on a camera, or with data other than dist", element);
        }
        for (const std::string role : {"sensor_obj", "sensor_ref"}) {
            const bool camera = m[role + "type"].integer(s) == mjOBJ_CAMERA && m[role + "id"].integer(s) >= 0;
            if (camera && m["cam_mode"].flag(m[role + "id"].integer(s)))
                gaps.add("a sensor on a tracking camera", element);
        }
    }
    gaps.nonzero("sensor", "sensor_delay", "sensor delay");
    gaps.nonzero("sensor", "sensor_interval", "sensor intervals");
}

}  // namespace

void refuse_unsupported(const ModelArrays& m) {
    Gaps gaps(m);
    check_options(m, gaps);
    check_structure(m, gaps);
    check_geoms(m, gaps);
    check_actuators(m, gaps);
    check_sensors(m, gaps);
    gaps.report();
}

}  // namespace trine::physics
