// Worlds of many bodies: the grid, and spreading over many teams.
#include <set>

#include "tests/physics/floor_scenes.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using namespace physics;

/// A heap of overlapping bodies, with everything that decides which pairs may touch.
std::string heap() {
    std::string bodies = R"(<geom type="box" size=".3 .3 .02" pos=".2 .2 .2"/><geom size=".04" pos=".1 .1 .1"/>)";
    for (int i = 0; i < 150; ++i) {
        const Eigen::Vector3d at =
            0.25 * (Eigen::Array3d(17.1, 31.7, 53.3) * i).sin().matrix() + Eigen::Vector3d::Constant(0.2);
        const std::array<const char*, 5> insides{
            R"(<geom size=".04"/>)", R"(<geom type="capsule" size=".02 .03" solref=".01 1"/>)",
            R"(<geom size=".02" pos="0 0 .02"/><geom type="box" size=".02 .02 .02" pos="0 0 -.02"/>)",
            R"(<geom size=".04" contype="2" conaffinity="2" margin=".002"/>)",
            R"(<geom size=".03"/><body pos=".03 0 0"><joint/><geom size=".03"/></body>)"};
        bodies += fmt::format(R"(<body name="b{}" pos="{} {} {}" euler="{} {} 0"><freejoint/>{}</body>)", i, at.x(),
                              at.y(), at.z(), 7 * i, 13 * i, insides.at(i % 5));
    }
    return R"(<mujoco><worldbody><geom type="plane" size="0 0 1"/>)" + bodies +
           R"(<body name="twin" pos=".21 .2 .2"><freejoint/><geom size=".04"/></body>
        </worldbody><contact><exclude body1="b0" body2="twin"/></contact></mujoco>)";
}

class BigWorlds : public PhysicsTest {
protected:
    std::vector<float> tumble(const Model& model, const WorldOptions& options) {
        Worlds worlds(model, *queue, options);
        worlds.step(5);
        worlds.forward();
        worlds.step(5);
        std::vector<float> qpos = worlds.read(Field::qpos);
        return {qpos.end() - model.qpos.size(), qpos.end()};
    }
};

ON_EVERY_BACKEND(BigWorlds);

TEST_P(BigWorlds, OneBodyHasRoomToRestOnManyTiles) {
    std::string tiles;
    for (int i = 0; i < 144; ++i) {
        const int row = i / 12, column = i % 12;
        tiles += fmt::format(R"(<body pos="{} {} -.01"><geom type="box" size=".05 .05 .01"/></body>)", row * 0.1,
                             column * 0.1);
    }
    Trial trial(load_xml("<mujoco><worldbody>" + tiles + R"(<body pos=".5 .5 .099"><freejoint/>
        <geom type="box" size=".1 .1 .1"/></body></worldbody></mujoco>)"),
                *queue);
    ASSERT_EQ(trial.model.static_tree.shape_count, 144);
    trial.run(0.01);
    EXPECT_GT(trial.worlds.status()[0].most_contacts, 16);
    EXPECT_TRUE(trial.unflagged());
}

TEST_P(BigWorlds, TheGridFindsThePairsThatMuJoCoDoes) {
    const Oracle oracle(ScratchFile(heap()).path);
    const Model model = oracle.imported();
    ASSERT_GT(model.grid_members.size(), 150U);
    Worlds worlds(model, *queue);
    mj_fwdPosition(oracle.m, oracle.d);

    std::set<std::pair<int, int>> ours, theirs;
    const auto contacts = contacts_of(worlds);
    for (const kernel::ContactReport& contact : contacts[0]) {
        if (contact.distance < 0) ours.insert(std::minmax<int>({int(contact.first_geom), int(contact.second_geom)}));
    }
    for (const mjContact& contact : std::span(oracle.d->contact, oracle.d->ncon)) {
        if (contact.dist < 0) theirs.insert(std::minmax(contact.geom[0], contact.geom[1]));
    }
    EXPECT_GT(theirs.size(), 50U);
    EXPECT_EQ(ours, theirs);
}

TEST_P(BigWorlds, TheNumberOfTeamsChangesNoBit) {
    const Model model = load_xml(heap());
    const std::vector<float> alone = tumble(model, anchored({.spread = true, .teams_per_world = 1}));
    EXPECT_EQ(alone, tumble(model, anchored({.spread = true, .teams_per_world = 7})));
    EXPECT_EQ(alone, tumble(model, anchored({.count = 2, .spread = true, .teams_per_world = 3})));

    const auto cpu = open_device({.backend = Backend::cpu})->make_queue();
    Worlds fused(model, *cpu, anchored({.spread = false}));
    fused.step(10);
    EXPECT_THAT(alone, testing::Pointwise(testing::FloatNear(1e-3), fused.read(Field::qpos)));
}

TEST_P(BigWorlds, TroubleIsFlaggedInASpreadWorld) {
    const Model model = load_xml(heap());
    Worlds worlds(model, *queue, anchored({.count = 2, .max_contacts = 3, .spread = true, .teams_per_world = 2}));
    std::vector<float> qvel = worlds.read(Field::qvel);
    qvel.back() = NAN;
    worlds.write(Field::qvel, qvel);
    worlds.step(3);
    const auto status = worlds.status();
    EXPECT_EQ(status[0].overflowed_at, 1);
    EXPECT_EQ(status[0].diverged_at, 0);
    EXPECT_EQ(status[1].diverged_at, 1);
    EXPECT_TRUE(to_vector(worlds.read(Field::qpos)).allFinite());
}

TEST_P(BigWorlds, CoincidentBodiesPartGently) {
    for (const char* geom :
         {R"(size=".05")", R"(type="capsule" size=".05 .05")", R"(type="ellipsoid" size=".05 .06 .07")",
          R"(type="cylinder" size=".05 .05")", R"(type="box" size=".05 .05 .05")", R"(type="mesh" mesh="cube")"}) {
        Trial trial(on_floor(loose({0, 0, 9}, geom) + loose({0, 0, 9}, geom), {0, 0, 0}), *queue);
        trial.run(0.5);
        EXPECT_TRUE(trial.unflagged()) << geom;
        EXPECT_GT((trial.qpos().head<3>() - trial.qpos().segment<3>(7)).norm(), 0.019) << geom;
        EXPECT_LT(trial.qvel().head<3>().norm(), 2) << geom;
    }
}

}  // namespace
}  // namespace trine::test
