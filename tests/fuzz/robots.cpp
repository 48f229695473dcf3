// What goes with a robot: controls and motions in CSV, and tasks and scenes in TOML. Of models, only
// the part of URDF that Trine reads before MuJoCo does.
#include "engine/robots/controls_file.h"
#include "engine/scene/scene_file.h"
#include "physics/api/compiled_model.h"
#include "physics/control/terms.h"
#include "physics/import/urdf.h"
#include "physics/task/motion.h"
#include "tests/fuzz/target.h"
#include "tests/splatting/samples.h"
#include "trine/task.h"

namespace trine::fuzz {
namespace {

using test::replaced;

const Model& strider() {
    static const Model model(write("strider.xml", asset("strider.xml")));
    return model;
}

std::string first_rows(const std::string& name) {
    constexpr int lines = 4;
    const std::string text = asset(name);
    std::size_t end = 0;
    for (int line = 0; line < lines; ++line) end = text.find('\n', end) + 1;
    return text.substr(0, end);
}

/// Of ASCII, little-endian and with its mark.
std::string widened(const std::string& text, std::size_t letter_size) {
    std::string wide = "\xFF\xFE" + std::string(letter_size - 2, '\0');
    for (const char letter : text) wide += letter + std::string(letter_size - 1, '\0');
    return wide;
}

void read_controls(const Parts& parts) {
    const std::vector<float> resting(strider().size(Field::ctrl));
    const physics::ControlSchedule schedule =
        engine::read_controls(write("a.csv", parts[0]), detail::CompiledModel::of(strider()).tables, resting).schedule;
    require(std::ranges::is_sorted(schedule.starts), "controls are in the order of their steps");
}

std::vector<Parts> controls_seeds() {
    const std::string sheet = "Trial 3;;\r\n;Time;\"Front_Left_Hip\";\r\n;0;0,7;\r\n\r\n;0,5;1,250;\r\n";
    return {{first_rows("strider_trot.csv")},
            {"\xEF\xBB\xBF# time\trear_left_hip\n0\t\u22121.5D-1\n"},
            {sheet},
            {widened(sheet, 2)},
            {widened(sheet, 4)}};
}

void read_motion(const Parts& parts) {
    const physics::Motion motion =
        physics::read_motion(write("a.csv", parts[0]), strider(), strider().initial_state().qpos);
    require(motion.qpos.rows() > 1 && motion.interval > 0, "a motion takes time");
}

std::vector<Parts> motion_seeds() {
    return {{first_rows("control/pounce.csv")}, {"world,time,status,qpos.trunk.x\n0,0,ok,1\n0,0.1,ok,2\n"}};
}

/// Beside the files that the seeds name.
std::filesystem::path write_toml(const std::string& text) {
    [[maybe_unused]] static const std::array companions{
        write("strider.xml", asset("strider.xml")), write("cartpole.xml", asset("control/cartpole.xml")),
        write("pounce.csv", first_rows("control/pounce.csv")), write("a.ply", test::text_ply())};
    return write("a.toml", text);
}

void read_task(const Parts& parts) {
    if (!names_outside_file(parts[0])) load_task(write_toml(parts[0]));
}

std::vector<Parts> task_seeds() {
    return {{asset("control/cartpole.toml") + "[planner.randomise]\nbody_mass = [0.8, 1.2]\n"},
            {replaced(asset("control/walk.toml"), "../", "")},
            {replaced(asset("control/retarget.toml"), "../", "")}};
}

void read_formula(const Parts& parts) {
    const physics::CostRows rows({{.name = "place", .of = {"trunk"}}, {.formula = parts[0]}},
                                 detail::CompiledModel::of(strider()));
    for (const kernel::CostElement& element : rows.elements) {
        int depth = 0;
        for (int i = element.first_instruction; i < element.end_instruction; ++i) {
            const int operation = rows.instructions.at(i).operation;
            depth += int(operation < kernel::APPLY_NEGATE) - int(operation >= kernel::APPLY_ADD);
            require(depth >= 1 && depth <= kernel::COST_STACK_DEPTH, "a program stays within the stack");
        }
        require(depth == 1, "a program leaves one number");
    }
}

std::vector<Parts> formula_seeds() {
    return {{"way = goal(place) - position(trunk); cross(normalize(way), z_axis('body:trunk', world)).x ^ -3"},
            {"[mean(abs(power())), clip(qpos(*_knee)[1], -1, 2e-1) ** 2.5, mod(time, pi) < 0.5, com(trunk).z]"},
            {"atan2(norm(contact_force(trunk)), geom_distance(trunk, \"world\")) / sum(ctrl_rate())"}};
}

void read_scene(const Parts& parts) {
    if (!names_outside_file(parts[0])) load_scene(write_toml(parts[0]));
}

std::vector<Parts> scene_seeds() {
    return {{replaced(asset("garden.toml"), "splats/bonsai.spz", "a.ply")},
            {"model = 'cartpole.xml'\nlook = {background = [0, 0, 1], groups = [0, 2], samples = 1, shadows = true}\n"
             "camera.a = {target = [1, 0, 0], up = [0, 0, 1], near = 0.1, intrinsics = [9, 9, 4, 4]}\n"
             "splats.a = {file = 'a.ply', keep = '50%', antialiased = true}\n"}};
}

void read_urdf(const Parts& parts) {
    [[maybe_unused]] static const auto mesh =
        write("m.ply",
              "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement "
              "face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
    if (names_outside_file(parts[0])) return;
    const std::optional<physics::UrdfFile> urdf =
        physics::read_urdf(write("a.urdf", parts[0]), {.repair_inertia = true});
    require(!urdf || urdf->xml.find("<robot") != std::string::npos, "MuJoCo gets a robot");
}

std::vector<Parts> urdf_seeds() {
    const std::string robot =
        R"(<robot name="r"><mujoco><compiler meshdir="" strippath="true" discardvisual="false"/></mujoco>
        <link name="a"><inertial><inertia ixx="1" iyy="1" izz="3" ixy="0"/></inertial>
        <collision><geometry><mesh filename="m.ply"/></geometry></collision>
        <visual><geometry><mesh filename="package://p/m.dae"/></geometry></visual></link>
        <joint name="j" type="revolute"><mimic joint="j" multiplier="2" offset=".1"/></joint></robot>)";
    return {{robot}, {widened(robot, 2)}};
}

}  // namespace

Targets robot_targets() {
    return {{"csv", {{read_controls, controls_seeds}, {read_motion, motion_seeds}}},
            {"formula", {{read_formula, formula_seeds}}},
            {"urdf", {{read_urdf, urdf_seeds}}},
            {"task-scene", {{read_task, task_seeds}, {read_scene, scene_seeds}}}};
}

}  // namespace trine::fuzz
