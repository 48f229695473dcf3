// Compiling a URDF file, with its mimic joints, and with a floating base, a floor and servos if they are asked for.
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "foundation/error.h"
#include "physics/import/urdf.h"

namespace trine::physics {
namespace {

constexpr const char *floor_name = "floor", *floor_body_name = "floor_body";

void set_text(mjString* text, const std::string& value) { TRINE_MUJOCO(mjs_setString)(text, value.c_str()); }
std::string text_of(const mjString* text) { return TRINE_MUJOCO(mjs_getString)(text); }
std::string name_of(mjsElement* element) { return text_of(TRINE_MUJOCO(mjs_getName)(element)); }

std::vector<mjsElement*> elements_of(mjSpec& spec, mjtObj type) {
    std::vector<mjsElement*> elements;
    for (mjsElement* e = TRINE_MUJOCO(mjs_firstElement)(&spec, type); e != nullptr;
         e = TRINE_MUJOCO(mjs_nextElement)(&spec, e))
        elements.push_back(e);
    return elements;
}

std::vector<mjsBody*> child_bodies(mjsBody& parent) {
    std::vector<mjsBody*> bodies;
    for (mjsElement* e = TRINE_MUJOCO(mjs_firstChild)(&parent, mjOBJ_BODY, 0); e != nullptr;
         e = TRINE_MUJOCO(mjs_nextChild)(&parent, e, 0))
        bodies.push_back(TRINE_MUJOCO(mjs_asBody)(e));
    return bodies;
}

mjsJoint* first_joint(mjsBody& body) {
    return TRINE_MUJOCO(mjs_asJoint)(TRINE_MUJOCO(mjs_firstChild)(&body, mjOBJ_JOINT, 0));
}

void insert_meshes(mjSpec& spec, const UrdfFile& urdf) {
    set_text(spec.modelfiledir, (std::filesystem::absolute(urdf.path).parent_path() / "").string());
    for (mjsElement* element : elements_of(spec, mjOBJ_MESH)) {
        mjsMesh& mesh = *TRINE_MUJOCO(mjs_asMesh)(element);
        const auto decoded = urdf.meshes.find(text_of(mesh.file));
        if (decoded == urdf.meshes.end()) continue;
        const auto& [vertices, faces] = decoded->second;
        set_text(mesh.file, "");
        TRINE_MUJOCO(mjs_setFloat)(mesh.uservert, vertices.data(), int(vertices.size()));
        TRINE_MUJOCO(mjs_setInt)(mesh.userface, faces.data(), int(faces.size()));
    }
}

/// Null if there is none of that name.
mjsJoint* joint_named(mjSpec& spec, const std::string& name) {
    return name.empty() ? nullptr
                        : TRINE_MUJOCO(mjs_asJoint)(TRINE_MUJOCO(mjs_findElement)(&spec, mjOBJ_JOINT, name.c_str()));
}

double start_of(const mjsJoint* joint) { return joint != nullptr ? joint->ref : 0; }

/// Makes `position` a hinge's or a slide's qpos0, and moves its link there, so that each position means what it did.
void start_at(mjsJoint& joint, double position) {
    if (position == joint.ref || (joint.type != mjJNT_HINGE && joint.type != mjJNT_SLIDE)) return;
    mjsBody& link = *TRINE_MUJOCO(mjs_getParent)(joint.element);
    const double move = position - std::exchange(joint.ref, position);
    const Eigen::Vector3d axis = Eigen::Vector3d(joint.axis).normalized();
    Eigen::Quaterniond turn(link.quat[0], link.quat[1], link.quat[2], link.quat[3]);
    if (joint.type == mjJNT_SLIDE) Eigen::Vector3d::Map(link.pos) += turn * axis * move;
    if (joint.type == mjJNT_HINGE) turn *= Eigen::Quaterniond(Eigen::AngleAxisd(move, axis));
    std::ranges::copy(std::array{turn.w(), turn.x(), turn.y(), turn.z()}, link.quat);
}

/// A joint that started outside its range, or apart from the one that it mimics, would throw the robot.
void start_within_limits(mjSpec& spec, const std::vector<UrdfMimic>& mimics) {
    for (mjsElement* element : elements_of(spec, mjOBJ_JOINT)) {
        mjsJoint& joint = *TRINE_MUJOCO(mjs_asJoint)(element);
        if (joint.range[0] < joint.range[1]) start_at(joint, std::clamp(0.0, joint.range[0], joint.range[1]));
    }
    for (const UrdfMimic& mimic : mimics) {
        if (mjsJoint* joint = joint_named(spec, mimic.joint))
            start_at(*joint, mimic.multiplier * start_of(joint_named(spec, mimic.source)) + mimic.offset);
    }
}

/// MuJoCo's polynomial relates the joints' displacements from qpos0.
void add_mimic(mjSpec& spec, const UrdfMimic& mimic) {
    mjsEquality& equality = *TRINE_MUJOCO(mjs_addEquality)(&spec, nullptr);
    TRINE_MUJOCO(mjs_setName)(equality.element, mimic.joint.c_str());
    equality.type = mjEQ_JOINT;
    equality.objtype = mjOBJ_JOINT;
    set_text(equality.name1, mimic.joint);
    set_text(equality.name2, mimic.source);
    std::ranges::fill(equality.data, 0);
    equality.data[0] = mimic.offset + mimic.multiplier * start_of(joint_named(spec, mimic.source)) -
                       start_of(joint_named(spec, mimic.joint));
    equality.data[1] = mimic.multiplier;
    equality.solref[0] = 2 * spec.option.timestep;  // gears, and so as stiff as is stable
    equality.solimp[0] = equality.solimp[1] = 0.999;
}

/// Compiling fuses bodies, and so would change the spec.
MujocoModel compile_copy(const mjSpec& spec) {
    return compile_spec(*MujocoSpec(TRINE_MUJOCO(mj_copySpec)(&spec), TRINE_MUJOCO(mj_deleteSpec)));
}

void exclude_contacts(mjSpec& spec, const char* body, const char* other) {
    const mjsExclude& exclude = *TRINE_MUJOCO(mjs_addExclude)(&spec);
    set_text(exclude.bodyname1, body);
    set_text(exclude.bodyname2, other);
}

/// Keeps apart what would only jam the joints: links that already overlap at rest, as convex hulls often do; and a
/// fixed base and the links that it carries, which MuJoCo lets collide unlike any other joint's two links.
void exclude_false_contacts(mjSpec& spec) {
    const MujocoModel m = compile_copy(spec);
    const MujocoData d = collide_at_rest(*m);
    std::set<std::pair<int, int>> pairs;
    for (const mjContact& contact : std::span(d->contact, d->ncon))
        pairs.insert(std::minmax(m->geom_bodyid[contact.geom[0]], m->geom_bodyid[contact.geom[1]]));
    for (int joint = 0; joint < m->njnt; ++joint) {
        const int body = m->jnt_bodyid[joint], parent = m->body_parentid[body];
        if (m->jnt_type[joint] != mjJNT_FREE && m->body_weldid[parent] == 0) pairs.emplace(parent, body);
    }
    for (const auto& [first, second] : pairs)
        exclude_contacts(spec, m->names + m->name_bodyadr[first], m->names + m->name_bodyadr[second]);
}

/// The world's only child, if it has a free joint; or null.
mjsBody* floating_base_of(mjsBody& world) {
    const std::vector<mjsBody*> bases = child_bodies(world);
    const mjsJoint* joint = bases.size() == 1 ? first_joint(*bases[0]) : nullptr;
    return joint != nullptr && joint->type == mjJNT_FREE ? bases[0] : nullptr;
}

void free_base(mjsBody& world) {
    if (floating_base_of(world) != nullptr) return;
    const std::vector<mjsBody*> bases = child_bodies(world);
    if (bases.size() != 1 || first_joint(*bases[0]) != nullptr)
        throw InputError("floating_base needs one base link, which is the root or is fixed to the link 'world'");
    TRINE_MUJOCO(mjs_setName)(TRINE_MUJOCO(mjs_addFreeJoint)(bases[0])->element, "floating_base");
}

/// The height of the lowest point of the robot above the floor, in its reference pose.
double clearance(const mjModel& m) {
    constexpr double far = 1e3;
    const MujocoData d = collide_at_rest(m);
    const int floor = TRINE_MUJOCO(mj_name2id)(&m, mjOBJ_GEOM, floor_name);
    double lowest = far;
    for (int geom = 0; geom < m.ngeom; ++geom) {
        if (geom != floor)
            lowest = std::min(lowest, TRINE_MUJOCO(mj_geomDistance)(&m, d.get(), floor, geom, far, nullptr));
    }
    return lowest;
}

/// A robot that reaches below z = 0 is lifted if its base floats. If the base is fixed, the floor is lowered.
void add_floor(mjSpec& spec, mjsBody& world) {
    mjsBody* const base = floating_base_of(world);
    // A fixed base is fused into the world body, whose excluded contacts must not be the floor's too. So the floor has
    // a body of its own, and MuJoCo does not fuse a body that an exclusion names.
    mjsBody& ground = *TRINE_MUJOCO(mjs_addBody)(&world, nullptr);
    TRINE_MUJOCO(mjs_setName)(ground.element, floor_body_name);
    exclude_contacts(spec, "world", floor_body_name);
    mjsGeom& floor = *TRINE_MUJOCO(mjs_addGeom)(&ground, nullptr);
    TRINE_MUJOCO(mjs_setName)(floor.element, floor_name);
    floor.type = mjGEOM_PLANE;
    std::ranges::copy(std::array{0.0, 0.0, 1.0}, floor.size);
    TRINE_MUJOCO(mjs_addLight)(&world, nullptr)->type = mjLIGHT_DIRECTIONAL;

    const double depth = std::max(0.0, -clearance(*compile_copy(spec)));
    if (base != nullptr) {
        base->pos[2] += depth;
    } else {
        floor.pos[2] -= depth;
    }
}

void add_servos(mjSpec& spec, const std::vector<UrdfMimic>& mimics) {
    spec.option.integrator = mjINT_IMPLICITFAST;
    for (mjsElement* element : elements_of(spec, mjOBJ_JOINT)) {
        const mjsJoint& joint = *TRINE_MUJOCO(mjs_asJoint)(element);
        const std::string name = name_of(element);
        if (joint.type != mjJNT_HINGE && joint.type != mjJNT_SLIDE) continue;
        if (std::ranges::count(mimics, name, &UrdfMimic::joint) > 0) continue;
        mjsActuator& servo = *TRINE_MUJOCO(mjs_addActuator)(&spec, nullptr);
        TRINE_MUJOCO(mjs_setName)(servo.element, name.c_str());
        servo.trntype = mjTRN_JOINT;
        servo.biastype = mjBIAS_AFFINE;
        set_text(servo.target, name);
        if (joint.range[0] < joint.range[1]) std::ranges::copy(joint.range, servo.ctrlrange);
    }
}

/// force = kp (ctrl - q) - kv dq/dt. A servo reaches its joint's effort limit at an error of 0.1 rad or 1 cm. With no
/// such limit, its natural frequency is 50 rad/s. It is critically damped, or more where a step needs that to be
/// stable.
void tune_servos(mjModel& m) {
    constexpr double hinge_error = 0.1, slide_error = 0.01, frequency = 50;
    for (std::ptrdiff_t servo = 0; servo < m.nu; ++servo) {
        const std::ptrdiff_t joint = m.actuator_trnid[2 * servo];
        const double inertia = m.dof_M0[m.jnt_dofadr[joint]], effort = m.jnt_actfrcrange[2 * joint + 1];
        const double kp = m.jnt_actfrclimited[joint]
                              ? effort / (m.jnt_type[joint] == mjJNT_HINGE ? hinge_error : slide_error)
                              : inertia * frequency * frequency;
        m.actuator_gainprm[servo * mjNGAIN] = kp;
        m.actuator_biasprm[servo * mjNBIAS + 1] = -kp;
        m.actuator_biasprm[servo * mjNBIAS + 2] = -2 * std::max(std::sqrt(kp * inertia), kp * m.opt.timestep);
    }
}

MujocoModel compile_with(const UrdfFile& urdf, const UrdfOptions& options) {
    const MujocoSpec spec = parse_xml_text(urdf.xml);
    mjsBody& world = *TRINE_MUJOCO(mjs_findBody)(spec.get(), "world");
    insert_meshes(*spec, urdf);
    if (!options.as_in_mujoco) start_within_limits(*spec, urdf.mimics);
    for (const UrdfMimic& mimic : urdf.mimics) add_mimic(*spec, mimic);
    if (options.repair_inertia) {
        spec->compiler.boundmass = std::max(spec->compiler.boundmass, 1e-4);
        spec->compiler.boundinertia = std::max(spec->compiler.boundinertia, 1e-9);
    }
    if (options.floating_base) free_base(world);
    if (!options.as_in_mujoco) exclude_false_contacts(*spec);
    if (options.servos) add_servos(*spec, urdf.mimics);
    if (options.floor) add_floor(*spec, world);
    MujocoModel model = compile_spec(*spec);
    if (options.servos) tune_servos(*model);
    return model;
}

}  // namespace

MujocoModel compile_urdf(const UrdfFile& urdf, const UrdfOptions& options) {
    try {
        return compile_with(urdf, options);
    } catch (const InputError& cause) {
        const bool is_of_inertia = std::string_view(cause.what()).find("inertia") != std::string_view::npos;
        throw input_error("{}: {}{}", urdf.path.string(), cause.what(),
                          is_of_inertia && !options.repair_inertia
                              ? "\nThe option repair_inertia mends this link, as in --set repair_inertia=true."
                              : "");
    }
}

}  // namespace trine::physics
