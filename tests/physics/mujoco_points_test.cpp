// The contact points of the mode `mujoco` against MuJoCo's own, for shapes that rest on each other, nearly level.
#include <random>

#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using namespace physics;

const std::map<std::string, std::string> geom_attributes{{"plane", R"(type="plane" size="0 0 1")"},
                                                         {"hfield", R"(type="hfield" hfield="hills")"},
                                                         {"sphere", R"(size=".04")"},
                                                         {"capsule", R"(type="capsule" size=".04 .06")"},
                                                         {"ellipsoid", R"(type="ellipsoid" size=".04 .05 .06")"},
                                                         {"cylinder", R"(type="cylinder" size=".05 .04")"},
                                                         {"box", R"(type="box" size=".05 .06 .04")"},
                                                         {"mesh", R"(type="mesh" mesh="prism")"}};

std::string pair_xml(const std::string& lower, const std::string& upper, const std::string& flags) {
    std::string vertices;
    for (int corner = 0; corner < 6; ++corner) {
        const double angle = corner * M_PI / 3;
        for (const double z : {-0.04, 0.04})
            vertices += fmt::format("{} {} {} ", 0.05 * std::cos(angle), 0.06 * std::sin(angle), z);
    }
    return fmt::format(R"(<mujoco><option><flag {}/></option><asset><mesh name="prism" vertex="{}"/>
        <hfield name="hills" nrow="4" ncol="4" size=".1 .1 .002 .1" elevation="0 1 3 2 2 0 1 3 1 3 2 0 3 2 0 1"/></asset>
        <worldbody><body mocap="true"><geom {}/></body><body><freejoint/><geom {}/></body></worldbody></mujoco>)",
                       flags, vertices, geom_attributes.at(lower), geom_attributes.at(upper));
}

/// Each shape stands or lies, turned at random. The upper is tilted a little, and sunk by half a millimetre.
std::vector<Keyframe> resting_states(const Oracle& oracle, const Model& model, int count) {
    std::mt19937 random(2);
    std::uniform_real_distribution<float> unit(-1, 1);
    const auto turned = [&](float tilt) {
        const auto about = [](float angle, int axis) { return Eigen::AngleAxisf(angle, Eigen::Vector3f::Unit(axis)); };
        const std::array draws{unit(random), unit(random), unit(random), unit(random)};
        const Eigen::Quaternionf q = about(tilt * draws[0], 0) * about(tilt * draws[1], 1) * about(3 * draws[2], 2) *
                                     about(draws[3] > 0 ? M_PI / 2 : 0, 0);
        return std::vector{q.w(), q.x(), q.y(), q.z()};
    };
    std::vector<Keyframe> states(count, model.initial);
    for (int i = 0; i < count; ++i) {
        Keyframe& state = states[i];
        if (oracle.m->geom_type[0] > mjGEOM_HFIELD) state.mocap_quat = turned(0);
        std::ranges::copy(turned(i % 2 == 0 ? 2e-4f : 5e-3f), state.qpos.begin() + 3);
        for (const int axis : {0, 1}) state.qpos[axis] = 0.02f * unit(random);
        state.qpos[2] = 0.02f;
        for (int halvings = 0; halvings < 17; ++halvings) {
            const float stride = std::ldexp(0.1f, -halvings);
            state.qpos[2] += stride;
            oracle.set(state);
            mj_kinematics(oracle.m, oracle.d);
            mj_collision(oracle.m, oracle.d);
            if (oracle.d->ncon == 0) state.qpos[2] -= stride;
        }
        state.qpos[2] -= 5e-4f;
    }
    return states;
}

struct Agreement {
    double depth_ratio;  ///< of the sums of all points' depths, to which the spring's force is proportional
    double same_count;   ///< the fraction of the states
    double same_places;  ///< the fraction of MuJoCo's points that have one of ours within 1 mm
};

Agreement compare_points(const std::string& xml, Queue& queue) {
    constexpr int count = 100;
    const Oracle oracle(ScratchFile(xml).path);
    const Model model = oracle.imported();
    const std::vector<Keyframe> states = resting_states(oracle, model, count);
    Worlds worlds(model, queue, {.count = count});
    set_states(worlds, states);
    const auto contacts = contacts_of(worlds);

    double ours = 0, theirs = 0, same_count = 0, points = 0, near = 0;
    for (int w = 0; w < count; ++w) {
        oracle.set(states[w]);
        mj_kinematics(oracle.m, oracle.d);
        mj_collision(oracle.m, oracle.d);
        same_count += double(std::ssize(contacts[w]) == oracle.d->ncon);
        for (const kernel::ContactReport& own : contacts[w]) ours += own.distance;
        for (const mjContact& contact : std::span(oracle.d->contact, oracle.d->ncon)) {
            theirs += contact.dist;
            ++points;
            near += double(std::ranges::any_of(contacts[w], [&](const kernel::ContactReport& own) {
                return (to_eigen(own.position) - to_vector(contact.pos, 3)).norm() < 1e-3;
            }));
        }
    }
    return {ours / theirs, same_count / count, near / points};
}

class MujocoPoints : public PhysicsTest {};
ON_EVERY_BACKEND(MujocoPoints);

const std::array<std::string, 8> kinds{"plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"};

bool is_smooth(const std::string& kind) { return kind == "sphere" || kind == "ellipsoid"; }

/// Whether MuJoCo's points follow from the geometry alone. On a flat contact its convex collider picks any of the
/// deepest points, and among a mesh's corners it keeps others than Trine does.
bool has_definite_points(const std::string& lower, const std::string& upper) {
    if (is_smooth(lower) || is_smooth(upper)) return true;
    return upper != "mesh" && (lower == "plane" || (upper == "box" && lower != "cylinder") || upper == "capsule");
}

TEST_P(MujocoPoints, EveryPairOfShapesIsAsStiffAsInMujoco) {
    for (const char* flags : {"", "multiccd='disable'", "nativeccd='disable'"}) {
        for (auto lower = kinds.begin(); lower != kinds.end(); ++lower) {
            for (auto upper = std::max(lower, kinds.begin() + 2); upper != kinds.end(); ++upper) {
                // There MuJoCo's native collider stops short of the depth, which its other collider finds.
                const bool is_polytope_on_hills = *lower == "hfield" && (*upper == "box" || *upper == "mesh");
                if (is_polytope_on_hills && !std::string(flags).starts_with("nativeccd")) continue;

                const std::string name = fmt::format("{} on {} {}", *upper, *lower, flags);
                const Agreement agreement = compare_points(pair_xml(*lower, *upper, flags), *queue);
                EXPECT_NEAR(measured(name, agreement.depth_ratio), 1, 0.1) << name;
                if (!has_definite_points(*lower, *upper)) continue;
                EXPECT_GE(agreement.same_count, 0.95) << name;
                EXPECT_GE(agreement.same_places, 0.95) << name;
            }
        }
    }
}

TEST_P(MujocoPoints, AThinBoxThatIsSunkAtOneEndHasMujocosCorners) {
    const ScratchFile file(R"(<mujoco><worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 .005" euler="1 15 0"><freejoint/><geom type="box" size=".09 .03 .008"/></body></worldbody></mujoco>)");
    const Oracle oracle(file.path);
    mj_forward(oracle.m, oracle.d);
    Worlds worlds(oracle.imported(), *queue);
    std::vector<double> ours, theirs;
    const auto contacts = contacts_of(worlds);
    for (const kernel::ContactReport& contact : contacts[0]) ours.push_back(contact.distance);
    for (const mjContact& contact : std::span(oracle.d->contact, oracle.d->ncon)) theirs.push_back(contact.dist);
    EXPECT_THAT(ours, testing::UnorderedPointwise(testing::DoubleNear(1e-6), theirs));
    EXPECT_EQ(ours.size(), 4);
}

}  // namespace
}  // namespace trine::test
