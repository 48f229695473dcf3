// Every pair of shapes against brute force, and the pairs that collide against MuJoCo.
#include <set>

#include "tests/physics/collision/convex_oracle.h"
#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;
using namespace physics;

struct Solid {
    std::string name, attributes;
    Reach reach;
};

/// An uneven rock whose centre is off its origin.
const std::vector<Vector3d>& rock() {
    static const std::vector<Vector3d> points = [] {
        std::mt19937 random(5);
        std::vector<Vector3d> made(40);
        for (Vector3d& point : made)
            point = random_direction(random).cwiseProduct(Vector3d(.07, .05, .04)) + Vector3d(.01, 0, .005);
        return made;
    }();
    return points;
}

std::vector<Solid> solids() {
    const Vector3d size(.04, .06, .03);
    return {
        {"sphere", R"(type="sphere" size=".04")", [](const Vector3d&) { return .04; }},
        {"capsule", R"(type="capsule" size=".03 .06")", [](const Vector3d& n) { return .03 + .06 * std::abs(n.z()); }},
        {"ellipsoid", R"(type="ellipsoid" size=".04 .06 .03")",
         [=](const Vector3d& n) { return size.cwiseProduct(n).norm(); }},
        {"cylinder", R"(type="cylinder" size=".04 .05")",
         [](const Vector3d& n) { return .04 * n.head<2>().norm() + .05 * std::abs(n.z()); }},
        {"box", R"(type="box" size=".04 .06 .03")", [=](const Vector3d& n) { return size.dot(n.cwiseAbs()); }},
        {"mesh", R"(type="mesh" mesh="rock")", [&points = rock()](const Vector3d& n) {
             double highest = -1;
             for (const Vector3d& point : points) highest = std::max(highest, point.dot(n));
             return highest;
         }}};
}

Model model_of(const std::string& bodies) {
    std::string vertices;
    for (const Vector3d& p : rock()) vertices += fmt::format("{} {} {} ", p.x(), p.y(), p.z());
    return load_xml(
        fmt::format(R"(<mujoco><asset><mesh name="rock" vertex="{}"/></asset><worldbody>{}</worldbody></mujoco>)",
                    vertices, bodies));
}

std::string loose(const Solid& solid) { return fmt::format("<body><freejoint/><geom {}/></body>", solid.attributes); }

struct Placement {
    Vector3d position;
    Quaterniond rotation;

    [[nodiscard]] Reach place(const Solid& solid) const {
        return [reach = solid.reach, at = position, back = rotation.conjugate().toRotationMatrix()](const Vector3d& n) {
            return at.dot(n) + reach(back * n);
        };
    }

    void append_to(std::vector<float>& qpos) const {
        for (const double x :
             {position.x(), position.y(), position.z(), rotation.w(), rotation.x(), rotation.y(), rotation.z()}) {
            qpos.push_back(float(x));
        }
    }
};

/// Every third rotation is a number of quarter turns, which makes faces and edges exactly parallel.
Quaterniond random_rotation(std::mt19937& random, int pose) {
    if (pose % 3 != 0) {
        return Quaterniond::FromTwoVectors(random_direction(random), random_direction(random)) *
               Eigen::AngleAxisd(double(random() % 628) / 100, Vector3d::UnitZ());
    }
    Quaterniond turns = Quaterniond::Identity();
    for (int axis = 0; axis < 3; ++axis)
        turns *= Quaterniond(Eigen::AngleAxisd(double(random() % 4) * M_PI / 2, Vector3d::Unit(axis)));
    return turns;
}

/// From a gap of half a millimetre to a depth of 15 mm, and mostly shallow.
double random_depth(std::mt19937& random) {
    return 0.0155 * std::pow(std::uniform_real_distribution()(random), 3) - 0.0005;
}

std::vector<std::vector<kernel::ContactReport>> probe_contacts(const Model& model, Queue& queue,
                                                               const std::vector<Keyframe>& states) {
    constexpr int room = 400;
    Worlds worlds(model, queue, anchored({.count = size_of(states), .max_contacts = room}));
    set_states(worlds, states);
    return contacts_of(worlds);
}

constexpr int poses = 150;
constexpr double depth_tolerance = 2e-5;   // m, for shapes about 0.1 m across
constexpr double normal_tolerance = 0.03;  // rad

struct Encounter {
    Reach a, b;
    Gap truth;
};

struct Encounters {
    std::vector<Keyframe> states;
    std::vector<Encounter> answers;
};

Encounters make_encounters(const Model& model, const Solid& first, const Solid& second) {
    std::mt19937 random(7);
    Encounters made{.states = std::vector(poses, model.initial)};
    for (int pose = 0; pose < poses; ++pose) {
        const Placement a{random_direction(random), random_rotation(random, pose)};
        Placement b{a.position + 0.1 * random_direction(random), random_rotation(random, pose)};
        const Gap apart = separation_of(a.place(first), b.place(second));
        b.position -= (apart.distance + random_depth(random)) * apart.normal;

        made.states[pose].qpos.clear();
        a.append_to(made.states[pose].qpos);
        b.append_to(made.states[pose].qpos);
        made.answers.push_back({a.place(first), b.place(second), separation_of(a.place(first), b.place(second))});
    }
    return made;
}

/// A contact lies midway between the surfaces, so half its distance either way leads into each shape.
void expect_on_surfaces(const kernel::ContactReport& contact, const Encounter& encounter) {
    const Vector3d half = 0.5 * contact.distance * to_eigen(contact.normal);
    const auto outside = [&](const Reach& shape, const Vector3d& point) {
        return separation_of(shape, [&](const Vector3d& n) { return point.dot(n); }).distance;
    };
    EXPECT_LT(outside(encounter.a, to_eigen(contact.position) - half), 5e-4);
    EXPECT_LT(outside(encounter.b, to_eigen(contact.position) + half), 5e-4);
}

void expect_separation(const std::vector<kernel::ContactReport>& contacts, const Encounter& encounter) {
    ASSERT_FALSE(contacts.empty());
    const kernel::ContactReport deepest = std::ranges::min(contacts, {}, &kernel::ContactReport::distance);
    const Vector3d normal = to_eigen(deepest.normal);
    EXPECT_NEAR(deepest.distance, encounter.truth.distance, depth_tolerance);
    EXPECT_NEAR(normal.norm(), 1, 1e-5);

    // Another direction is as good only if it parts the shapes as soon.
    const bool ties =
        gap_along(encounter.a, encounter.b, normal).distance > encounter.truth.distance - depth_tolerance / 10;
    EXPECT_TRUE(ties || (normal - encounter.truth.normal).norm() < normal_tolerance)
        << (normal - encounter.truth.normal).norm();
}

class Collision : public PhysicsTest {};
ON_EVERY_BACKEND(Collision);

TEST_P(Collision, EveryPairOfSolidsMatchesBruteForce) {
    static std::map<std::string, Encounters> known;  // the same for every backend
    const std::vector<Solid> all = solids();
    for (auto first = all.begin(); first != all.end(); ++first) {
        for (auto second = first; second != all.end(); ++second) {
            const std::string name = first->name + " and " + second->name;
            const Model model = model_of(loose(*first) + loose(*second));
            if (!known.contains(name)) known[name] = make_encounters(model, *first, *second);
            const auto found = probe_contacts(model, *queue, known[name].states);
            for (int pose = 0; pose < poses; ++pose) {
                SCOPED_TRACE(fmt::format("{}, pose {}", name, pose));
                expect_separation(found[pose], known[name].answers[pose]);
                if (pose % 10 != 0) continue;
                for (const kernel::ContactReport& contact : found[pose])
                    expect_on_surfaces(contact, known[name].answers[pose]);
            }
        }
    }
}

TEST_P(Collision, EverySolidMeetsATiltedPlane) {
    const Vector3d up = Vector3d(1, 2, 2) / 3, origin(.1, .2, .3);
    for (const Solid& solid : solids()) {
        const Model model =
            model_of(R"(<geom type="plane" size="0 0 1" pos=".1 .2 .3" zaxis="1 2 2"/>)" + loose(solid));
        std::mt19937 random(3);
        std::vector<Keyframe> states(poses, model.initial);
        std::vector<double> depths;
        for (int pose = 0; pose < poses; ++pose) {
            Placement b{random_direction(random),
                        Quaterniond::FromTwoVectors(Vector3d::UnitZ(), up) * random_rotation(random, pose)};
            depths.push_back(random_depth(random));
            b.position += (b.place(solid)(-up) + origin.dot(up) - depths.back()) * up;
            states[pose].qpos.clear();
            b.append_to(states[pose].qpos);
        }
        const auto found = probe_contacts(model, *queue, states);
        for (int pose = 0; pose < poses; ++pose) {
            SCOPED_TRACE(fmt::format("{}, pose {}", solid.name, pose));
            ASSERT_FALSE(found[pose].empty());
            EXPECT_NEAR(std::ranges::min(found[pose], {}, &kernel::ContactReport::distance).distance, -depths[pose],
                        depth_tolerance);
            EXPECT_LT((to_eigen(found[pose][0].normal) - up).norm(), 1e-5);
        }
    }
}

/// The bodies of each pair of shapes that overlaps by more than `depth`.
using BodyPairs = std::set<std::pair<int, int>>;

BodyPairs overlaps(const Oracle& oracle, const std::vector<kernel::ContactReport>& contacts, double depth) {
    BodyPairs pairs;
    const int* body = oracle.m->geom_bodyid;
    for (const kernel::ContactReport& contact : contacts) {
        if (contact.distance < -depth)
            pairs.insert(std::minmax(body[int(contact.first_geom)], body[int(contact.second_geom)]));
    }
    return pairs;
}

BodyPairs overlaps(const Oracle& oracle, double depth) {
    BodyPairs pairs;
    const int* body = oracle.m->geom_bodyid;
    for (const mjContact& contact : std::span(oracle.d->contact, oracle.d->ncon)) {
        if (contact.dist < -depth) pairs.insert(std::minmax(body[contact.geom[0]], body[contact.geom[1]]));
    }
    return pairs;
}

TEST_P(Collision, ContortedRobotsTouchWhereMuJoCoSaysTheyDo) {
    constexpr double clear = 1e-3;  // m; an overlap that neither engine may miss
    for (const char* robot :
         {"leap_hand/scene_cube.xml", "unitree_go2/scene_pd.xml", "unitree_g1/scene.xml", "humanoid/humanoid.xml"}) {
        REQUIRE_DATA(robot);
        const Oracle oracle(data_file(robot));
        const Model model = oracle.imported();
        std::mt19937 random(2);
        std::vector<Keyframe> states(80, model.initial);
        for (Keyframe& state : states) {
            for (std::ptrdiff_t j = 0; j < oracle.m->njnt; ++j) {
                std::uniform_real_distribution range(oracle.m->jnt_range[2 * j], oracle.m->jnt_range[2 * j + 1]);
                if (oracle.m->jnt_type[j] == mjJNT_HINGE) state.qpos[oracle.m->jnt_qposadr[j]] = float(range(random));
            }
        }
        const auto found = probe_contacts(model, *queue, states);
        std::size_t seen = 0;
        for (std::size_t i = 0; i < states.size(); ++i) {
            oracle.set(states[i]);
            mj_fwdPosition(oracle.m, oracle.d);
            EXPECT_THAT(overlaps(oracle, found[i], 0), testing::IsSupersetOf(overlaps(oracle, clear))) << robot << i;
            EXPECT_THAT(overlaps(oracle, 0), testing::IsSupersetOf(overlaps(oracle, found[i], clear))) << robot << i;
            seen += overlaps(oracle, clear).size();
        }
        EXPECT_GT(seen, 5U) << robot;
    }
}

}  // namespace
}  // namespace trine::test
