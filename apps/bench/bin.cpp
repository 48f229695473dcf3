#include "apps/bench/bin.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "physics/import/mujoco_adapter.h"

namespace trine::bench {
namespace {

using physics::Array;

constexpr int layers = 5;
constexpr double body_spacing = 0.09;  // m
constexpr std::array shapes{R"(type="box" size=".025 .025 .025")", R"(size=".025")",
                            R"(type="capsule" size=".018 .014")", R"(type="cylinder" size=".025 .02")",
                            R"(type="ellipsoid" size=".03 .025 .02")"};
constexpr int kinds = shapes.size();

int side_of(int bodies) { return int(std::ceil(std::sqrt(double(bodies) / layers))); }

/// Appends copies of the last `period` rows. Each copy's values are `step` more than its original's.
void repeat_rows(Array& array, int period, int added, double step) {
    const std::size_t back = std::size_t(period) * array.columns;
    for (int i = 0; i < added * array.columns; ++i) {
        const double original = array.values[array.values.size() - back];
        array.values.push_back(original < 0 ? original : original + step);
    }
}

/// Five bodies, one above the other, stand on each point of a square grid. Their order and their rotations are random.
std::vector<double> starting_qpos(int bodies) {
    const int side = side_of(bodies);
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    std::array<int, layers> heights{1, 2, 3, 4, 5};
    std::vector<double> qpos;
    for (int b = 0; b < bodies; ++b) {
        if (b % layers == 0) std::ranges::shuffle(heights, random);
        const auto [row, column] = std::div(b / layers, side);
        std::array<double, 4> quat{normal(random), normal(random), normal(random), normal(random)};
        mju_normalize4(quat.data());
        qpos.insert(qpos.end(),
                    {body_spacing * (column + 0.5), body_spacing * (row + 0.5), body_spacing * heights.at(b % layers)});
        qpos.insert(qpos.end(), quat.begin(), quat.end());
    }
    return qpos;
}

}  // namespace

MujocoModel compile_bin(int bodies, int present) {
    std::string xml = fmt::format(R"(<mujoco><size memory="2G"/><worldbody>
        <geom type="plane" size="0 0 1"/><geom type="plane" size="0 0 1" zaxis="1 0 0"/><geom type="plane" size="0 0 1" zaxis="0 1 0"/>
        <geom type="plane" size="0 0 1" zaxis="-1 0 0" pos="{0} 0 0"/><geom type="plane" size="0 0 1" zaxis="0 -1 0" pos="0 {0} 0"/>)",
                                  body_spacing * side_of(bodies));
    const std::vector<double> qpos = starting_qpos(bodies);
    for (int b = 0; b < present; ++b) {
        const double* q = &qpos[std::size_t{7} * b];
        xml += fmt::format(R"(<body pos="{} {} {}" quat="{} {} {} {}"><freejoint/><geom {}/></body>)", q[0], q[1], q[2],
                           q[3], q[4], q[5], q[6], shapes.at(b % kinds));
    }
    const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
        mj_parseXMLString((xml + "</worldbody></mujoco>").c_str(), nullptr, nullptr, 0), mj_deleteSpec);
    return {mj_compile(spec.get(), nullptr), mj_deleteModel};
}

physics::ModelArrays bin_arrays(int bodies) {
    // What an array that holds indices gains from one body to the next.
    const std::map<std::string, int> strides{{"body_jntadr", 1},  {"body_dofadr", 6}, {"body_treeid", 1},
                                             {"body_weldid", 1},  {"jnt_qposadr", 7}, {"jnt_dofadr", 6},
                                             {"dof_bodyid", 1},   {"dof_jntid", 1},   {"dof_treeid", 1},
                                             {"dof_parentid", 6}, {"geom_bodyid", 1}};
    physics::ModelArrays model = physics::arrays_of(*compile_bin(bodies, kinds));
    const int added = bodies - kinds;
    for (auto& [name, array] : model.arrays) {
        const int step = strides.contains(name) ? kinds * strides.at(name) : 0;
        if (name.starts_with("body_") || name.starts_with("jnt_") || name.starts_with("geom_"))
            repeat_rows(array, kinds, added, step);
        if (name.starts_with("dof_")) repeat_rows(array, 6 * kinds, 6 * added, step);
    }
    for (const auto& [count, each] : {std::pair("nbody", 1), {"njnt", 1}, {"ngeom", 1}, {"nv", 6}, {"nq", 7}}) {
        model.arrays.at(count).values[0] += each * added;
    }
    for (const char* pose : {"qpos0", "qpos_spring"}) model.arrays.at(pose).values = starting_qpos(bodies);
    return model;
}

}  // namespace trine::bench
