// Restates a model of any MuJoCo in the terms of ours. What ours cannot express is refused, even if it is of a version
// that did not exist when this was written.
#include <algorithm>
#include <cmath>
#include <optional>

#include "physics/import/parts.h"
#include "trine/detail/mujoco_arrays.h"

namespace trine::physics {
namespace {

using Enums = std::map<std::string, int>;

constexpr int oldest_version = 3'006'000;
constexpr int margin_excludes_gap_since = 3'009'000;
constexpr int motor_inputs_changed_since = 3'012'000;

// Since these versions MuJoCo computes something else from the same arrays, and Trine computes what 3.12 does.
constexpr int force_sensors_feel_tendons_since = 3'014'000;
constexpr int refsite_rotation_changed_since = 3'015'000;
constexpr int sidesite_changed_since = 4'000'000;
constexpr int static_sensors_feel_gravity_since = 4'000'000;

/// Before 3.5, a version had one digit for each part.
std::string version_text(int version) {
    const int base = version < 1000 ? 10 : 1000;
    return fmt::format("{}.{}.{}", version / base / base, version / base % base, version % base);
}

/// The arrays of our MuJoCo, without rows. One whose width depends on the model has no columns.
const std::map<std::string, detail::Array>& our_arrays() {
    static const auto arrays = [] {
        detail::ModelArrays empty;
        detail::add_arrays(empty, mjModel{});
        return empty.arrays;
    }();
    return arrays;
}

/// The element that a row of an array describes. Nothing for cameras, keyframes and assets, which exert no force.
std::optional<std::string> owner_of(const ModelArrays& m, std::string_view key, int row) {
    const std::string_view prefix = key.substr(0, key.find_first_of("_."));
    if (prefix == "opt") return "<option>";
    if (prefix == "jnt") return m.describe("joint", row);
    if (prefix == "dof") return m.describe("joint", m["dof_jntid"].integer(row));
    if (prefix == "eq") return m.describe("equality", row);
    if (prefix == "wrap") {
        const std::vector<double>& starts = m["tendon_adr"].values;
        return m.describe("tendon", int(std::ranges::upper_bound(starts, double(row)) - starts.begin()) - 1);
    }
    for (const char* element : {"body", "geom", "site", "pair", "tendon", "actuator", "sensor"}) {
        if (prefix == element) return m.describe(element, row);
    }
    return {};
}

/// The first element that uses each feature that our MuJoCo lacks.
class Novelties {
public:
    explicit Novelties(const ModelArrays& m) : m_(m) {}

    /// A feature that has no words here goes by its name in MuJoCo's headers.
    void add(const std::string& feature, std::string_view key, int row) {
        static const std::map<std::string, std::string> words{{"mjINT_DISCRETE", "the discrete integrator"},
                                                              {"mjENBL_IPC", "the ipc flag"},
                                                              {"mjENBL_SPECULATIVE", "the speculative flag"},
                                                              {"mjWRAP_SPOOL", "tendons wound on a spool"},
                                                              {"opt.fricmix", "a fricmix other than max"},
                                                              {"opt.solmix", "a solmix other than average"},
                                                              {"jnt_springyield", "plastic springs (springyield)"},
                                                              {"tendon_springyield", "plastic springs (springyield)"},
                                                              {"wrap_capstan", "capstan friction"}};
        if (const auto owner = owner_of(m_, key, row))
            owners_.try_emplace(words.contains(feature) ? words.at(feature) : feature, *owner);
    }

    void report(int version) const {
        if (owners_.empty()) return;
        std::string message =
            fmt::format("the model, from MuJoCo {}, needs what Trine does not support:", version_text(version));
        for (const auto& [feature, owner] : owners_) message += fmt::format("\n  {}: {}", feature, owner);
        throw input_error("{}", message);
    }

private:
    const ModelArrays& m_;
    std::map<std::string, std::string> owners_;
};

/// Matches one enumeration of the model's MuJoCo to ours, by the names of its enumerators.
class Enumeration {
public:
    Enumeration(const Enums& theirs, const std::string& prefix) {
        for (auto at = theirs.lower_bound(prefix); at != theirs.end() && at->first.starts_with(prefix); ++at)
            names_[at->second] = at->first;
    }

    [[nodiscard]] std::string name(int value, std::string_view key) const {
        return names_.contains(value) ? names_.at(value) : fmt::format("the value {} in {}", value, key);
    }

    [[nodiscard]] std::optional<int> ours(int value) const {
        const Enums& enums = detail::mujoco_enums();
        const auto found = names_.contains(value) ? enums.find(names_.at(value)) : enums.end();
        return found != enums.end() ? std::optional(found->second) : std::nullopt;
    }

private:
    std::map<int, std::string> names_;
};

std::vector<double>& values_of(ModelArrays& m, std::string_view key) {
    const auto found = m.arrays.find(key);
    if (found == m.arrays.end()) throw input_error("the model has no array '{}'", key);
    return found->second.values;
}

void renumber_kinds(ModelArrays& m, const Enums& enums, Novelties& novelties) {
    constexpr std::pair<const char*, const char*> kinds[] = {
        {"opt.integrator", "mjINT_"},     {"jnt_type", "mjJNT_"},
        {"geom_type", "mjGEOM_"},         {"eq_type", "mjEQ_"},
        {"eq_objtype", "mjOBJ_"},         {"wrap_type", "mjWRAP_"},
        {"actuator_trntype", "mjTRN_"},   {"actuator_dyntype", "mjDYN_"},
        {"actuator_gaintype", "mjGAIN_"}, {"actuator_biastype", "mjBIAS_"},
        {"sensor_type", "mjSENS_"},       {"sensor_datatype", "mjDATATYPE_"},
        {"sensor_objtype", "mjOBJ_"},     {"sensor_reftype", "mjOBJ_"}};
    for (const auto& [key, prefix] : kinds) {
        const Enumeration enumeration(enums, prefix);
        std::vector<double>& values = values_of(m, key);
        for (int row = 0; row < size_of(values); ++row) {
            const std::optional<int> ours = enumeration.ours(int(values[row]));
            if (!ours) novelties.add(enumeration.name(int(values[row]), key), key, row);
            values[row] = ours.value_or(-1);
        }
    }
}

void renumber_flags(ModelArrays& m, const Enums& enums, Novelties& novelties) {
    // The first is restated below, and the second chooses between two algorithms for one problem.
    constexpr std::string_view harmless[] = {"mjENBL_MULTICCD", "mjENBL_PRIMALNOSLIP"};
    const auto multiccd = enums.find("mjENBL_MULTICCD");  // in the versions in which it is off by default
    const bool lacks_multiccd = multiccd != enums.end() && !is_flag_enabled(m, multiccd->second);
    for (const auto& [key, prefix] : {std::pair("opt.disableflags", "mjDSBL_"), {"opt.enableflags", "mjENBL_"}}) {
        const Enumeration enumeration(enums, prefix);
        int flags = 0;
        for (int bit = 0; bit < 31; ++bit) {
            if ((m.count(key) >> bit & 1) == 0) continue;
            const std::optional<int> ours = enumeration.ours(1 << bit);
            const std::string name = enumeration.name(1 << bit, key);
            if (!ours && std::ranges::count(harmless, name) == 0) novelties.add(name, key, 0);
            flags |= ours.value_or(0);
        }
        values_of(m, key) = {double(flags)};
    }
    if (lacks_multiccd) values_of(m, "opt.disableflags") = {double(m.count("opt.disableflags") | mjDSBL_MULTICCD)};
}

/// A site's shape matters only as the zone of a sensor.
void renumber_sites(ModelArrays& m, const Enums& enums, Novelties& novelties) {
    const Enumeration shapes(enums, "mjGEOM_");
    for (double& type : values_of(m, "site_type")) type = shapes.ours(int(type)).value_or(mjGEOM_NONE);
    for (int s = 0; s < m.count("nsensor"); ++s) {
        const int type = m["sensor_type"].integer(s);
        const std::string role = type == mjSENS_INSIDESITE ? "sensor_ref" : "sensor_obj";
        const bool has_zone = type == mjSENS_TOUCH || type == mjSENS_INSIDESITE || type == mjSENS_CONTACT;
        if (has_zone && m[role + "type"].integer(s) == mjOBJ_SITE &&
            m["site_type"].integer(m[role + "id"].integer(s)) > mjGEOM_BOX) {
            novelties.add("a touch, contact or insidesite sensor on a site that is a mesh or another new shape",
                          "sensor_type", s);
        }
    }
}

/// Every quantity and option that MuJoCo has gained since 3.6 is zero in a model that does not use it. Its new arrays
/// of integers, in contrast, hold bookkeeping, and tolerances and iterations tune algorithms that Trine does not run.
void check_new_arrays(const ModelArrays& m, std::vector<std::string> keys, Novelties& novelties) {
    for (const auto& [key, array] : m.arrays) {
        if (key.starts_with("opt.") && !key.ends_with("tolerance") && !key.ends_with("iterations")) keys.push_back(key);
    }
    for (const std::string& key : keys) {
        if (our_arrays().contains(key)) continue;
        const Array& array = m[key];
        for (int row = 0; row < array.rows(); ++row) {
            if (array.any(row)) novelties.add(key, key, row);
        }
    }
}

/// Drops new columns, which must be unused as new arrays must.
void match_widths(ModelArrays& m, Novelties& novelties) {
    constexpr int inferred_pose_mark = 11;  // in eq_data since 3.17; only mj_setConst reads it
    for (const auto& [key, ours] : our_arrays()) {
        const auto found = m.arrays.find(key);
        if (found == m.arrays.end() || ours.columns == 0 || found->second.columns == ours.columns) continue;
        const Array given = std::exchange(found->second, {.columns = ours.columns});
        if (given.columns < ours.columns && given.rows() > 0) {
            throw input_error("the model's {} has {} columns, and Trine needs {}", key, given.columns, ours.columns);
        }
        for (int row = 0; row < given.rows(); ++row) {
            for (int column = 0; column < given.columns; ++column) {
                if (column < ours.columns) {
                    found->second.values.push_back(given(row, column));
                } else if (given(row, column) != 0 && (key != "eq_data" || column != inferred_pose_mark)) {
                    novelties.add(fmt::format("column {} of {}", column, key), key, row);
                }
            }
        }
    }
}

bool wraps_geom(const ModelArrays& m, int w) {
    const int type = m["wrap_type"].integer(w);
    return type == mjWRAP_SPHERE || type == mjWRAP_CYLINDER;
}

bool tendon_pulls_on_subtree(const ModelArrays& m, int root) {
    for (int w = 0; w < m.count("nwrap"); ++w) {
        if (!wraps_geom(m, w) && m["wrap_type"].integer(w) != mjWRAP_SITE) continue;
        int body = m[wraps_geom(m, w) ? "geom_bodyid" : "site_bodyid"].integer(m["wrap_objid"].integer(w));
        while (body > root) body = m["body_parentid"].integer(body);
        if (body == root) return true;
    }
    return false;
}

void check_changed_sensors(const ModelArrays& m, int version, Novelties& novelties) {
    for (int s = 0; s < m.count("nsensor"); ++s) {
        const int type = m["sensor_type"].integer(s);
        const auto body = [&] {
            return source_of(m, m["sensor_objtype"].integer(s), m["sensor_objid"].integer(s)).body;
        };
        if (version >= force_sensors_feel_tendons_since && (type == mjSENS_FORCE || type == mjSENS_TORQUE) &&
            tendon_pulls_on_subtree(m, body())) {
            novelties.add("a force or torque sensor that feels a spatial tendon, as it does since 3.14", "sensor_type",
                          s);
        }
        if (version >= static_sensors_feel_gravity_since &&
            (type == mjSENS_ACCELEROMETER || type == mjSENS_FRAMELINACC) && m["body_treeid"](body()) < 0) {
            novelties.add("an acceleration sensor on a static body, which feels gravity since 4.0", "sensor_type", s);
        }
    }
}

void check_changed_transmissions(const ModelArrays& m, int version, Novelties& novelties) {
    for (int w = 0; w < m.count("nwrap") && version >= sidesite_changed_since; ++w) {
        if (wraps_geom(m, w) && m["wrap_prm"](w) >= 0)
            novelties.add("a sidesite, which guides its tendon differently since 4.0", "wrap_prm", w);
    }
    // If some actuator has several gears, rows of gears are not actuators; the importer refuses that one.
    if (version < refsite_rotation_changed_since || m["actuator_gear"].rows() != m.count("nactuator")) return;
    const Array& sites = m["actuator_trnid"];
    const auto is_turned = [&](int site) { return std::abs(m["site_quat"](site)) != 1; };
    for (int a = 0; a < sites.rows(); ++a) {
        if (m["actuator_trntype"].integer(a) != mjTRN_SITE || sites(a, 1) < 0) continue;
        const kernel::vec3 gear = m["actuator_gear"].vector(a, 3);
        if (dot(gear, gear) > 0 && (is_turned(sites.integer(a, 0)) || is_turned(sites.integer(a, 1)))) {
            novelties.add("rotation about a refsite, with a site turned in its body, which differs since 3.15",
                          "actuator_trnid", a);
        }
    }
}

/// Before 3.12 a DC motor's controller had other gains and inputs. One that has none is driven by its voltage.
void restate_motors(ModelArrays& m, Novelties& novelties) {
    constexpr int first_controller_gain = 4, last_controller_gain = 8, max_slew = 7;
    m.arrays["actuator_ctrlspec"] = {std::vector<double>(m["actuator_gaintype"].rows())};
    for (int a = 0; a < m["actuator_gaintype"].rows(); ++a) {
        if (m["actuator_gaintype"].integer(a) != mjGAIN_DCMOTOR) continue;
        values_of(m, "actuator_ctrlspec")[a] = mjINPUT_VOLTAGE;
        bool has_controller = m["actuator_dynprm"](a, max_slew) != 0;
        for (int i = first_controller_gain; i <= last_controller_gain; ++i)
            has_controller |= m["actuator_gainprm"](a, i) != 0;
        if (has_controller)
            novelties.add("a dcmotor with a controller, whose gains differ before 3.12", "actuator_gainprm", a);
    }
}

/// Gives what a version lacks the value that has no effect.
void fill_absent_arrays(ModelArrays& m) {
    m.arrays.try_emplace("nactuator", m["nu"]);
    const auto fill = [&](const char* count, std::initializer_list<const char*> keys, double value = 0) {
        for (const char* key : keys) {
            if (m.arrays.contains(key)) continue;
            const int columns = our_arrays().at(key).columns;
            m.arrays[key] = {std::vector(std::size_t(m.count(count)) * columns, value), columns};
        }
    };
    // Added in 3.7.
    fill("njnt", {"jnt_stiffnesspoly"});
    fill("nv", {"dof_dampingpoly"});
    fill("ntendon", {"tendon_stiffnesspoly", "tendon_dampingpoly"});
    fill("nactuator", {"actuator_armature", "actuator_damping", "actuator_dampingpoly"});
    // Added in 3.11.
    fill("ngeom", {"geom_adhesion", "geom_surfacevel"});
    fill("npair", {"pair_adhesion"});
    fill("nactuator", {"actuator_ctrlnum"}, 1);
    // Removed in 4.1, since when all geoms weigh the same.
    fill("ngeom", {"geom_solmix"}, 1);
}

/// Forces used to begin at margin - gap, and now begin at margin.
void take_gaps_from_margins(ModelArrays& m) {
    for (const std::string element : {"geom", "pair"}) {
        std::vector<double>& margins = values_of(m, element + "_margin");
        const Array& gaps = m[element + "_gap"];
        for (int row = 0; row < size_of(margins); ++row) margins[row] -= gaps(row);
    }
}

}  // namespace

ModelArrays translate(detail::ModelArrays given) {
    if (given.version < oldest_version) {
        throw input_error("the model is from MuJoCo {}, and Trine needs {} or newer", version_text(given.version),
                          version_text(oldest_version));
    }
    ModelArrays m{.model_name = std::move(given.name), .texture_bytes = std::move(given.texture_bytes)};
    for (auto& [element, names] : given.names) m.names[element] = std::move(names);
    for (auto& [key, array] : given.arrays) m.arrays[key] = {std::move(array.values), array.columns};

    Novelties novelties(m);
    match_widths(m, novelties);
    check_new_arrays(m, std::move(given.quantities), novelties);
    renumber_kinds(m, given.enums, novelties);
    renumber_flags(m, given.enums, novelties);
    renumber_sites(m, given.enums, novelties);
    check_changed_sensors(m, given.version, novelties);
    check_changed_transmissions(m, given.version, novelties);
    if (given.version < motor_inputs_changed_since) restate_motors(m, novelties);
    novelties.report(given.version);

    fill_absent_arrays(m);
    if (given.version < margin_excludes_gap_since) take_gaps_from_margins(m);
    return m;
}

detail::ModelArrays with_version(ModelArrays model) {
    detail::ModelArrays ours;
    detail::add_arrays(ours, mjModel{});
    detail::ModelArrays versioned{.name = std::move(model.model_name),
                                  .version = mjVERSION_HEADER,
                                  .enums = detail::mujoco_enums(),
                                  .texture_bytes = std::move(model.texture_bytes)};
    for (auto& [element, names] : model.names) versioned.names[element] = std::move(names);
    for (auto& [key, array] : model.arrays) versioned.arrays[key] = {std::move(array.values), array.columns};
    std::ranges::copy_if(ours.quantities, back_inserter(versioned.quantities),
                         [&](const std::string& key) { return versioned.arrays.contains(key); });
    return versioned;
}

}  // namespace trine::physics
