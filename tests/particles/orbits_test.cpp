// Guiding-centre orbits, against our separate float64 integrator, their invariants and the geometry of the field.
#include "particles/tokamak/orbits.h"

#include "tests/particles/geqdsk_writer.h"
#include "tests/particles/tokamak_support.h"

namespace trine::test {
namespace {

using GuidingCentres = LongKernelTest;
ON_EVERY_BACKEND(GuidingCentres);

Settings one_orbit(double r, double speed, double pitch, Settings more = {}) {
    more.insert(more.end(), {fmt::format("orbits.r={}", r), fmt::format("orbits.speed={}", speed),
                             fmt::format("orbits.pitch={}", pitch)});
    return more;
}

double radius_of(const OrbitPoint& point) { return std::hypot(point.R - 1, point.Z); }

struct Circuit {
    double period = 0, width = 0, advance = 0;
};

/// Up to where it next crosses the outboard midplane in its first direction.
Circuit first_circuit(const std::vector<OrbitPoint>& path) {
    const double upwards = path[1].Z > 0 ? 1 : -1;
    double least = radius_of(path[0]), most = least;
    for (std::size_t i = 1; i + 1 < path.size(); ++i) {
        const OrbitPoint &before = path[i], &after = path[i + 1];
        least = std::min(least, radius_of(before));
        most = std::max(most, radius_of(before));
        if (upwards * before.Z >= 0 || upwards * after.Z < 0 || before.R < 1) continue;
        const double t = before.Z / (before.Z - after.Z);
        return {std::lerp(before.time, after.time, t), most - least, std::lerp(before.phi, after.phi, t)};
    }
    return {};
}

TEST_P(GuidingCentres, BananasAndAPassingIonMatchAFloat64Integration) {
    const std::vector<Orbit> orbits = follow_orbits(tokamak_deck("orbits", {"time.end=40"}), *queue);
    const Circuit expected[] = {
        {34.2748, 0.0110442, -0.25656}, {33.4389, 0.0105844, -0.24561}, {11.8707, 0.0057991, 9.01142}};
    for (int i = 0; i < 3; ++i) {
        const Circuit found = first_circuit(orbits[i].path);
        EXPECT_LT(measured(fmt::format("period_{}", i), std::abs(found.period / expected[i].period - 1)), 1e-3);
        EXPECT_LT(measured(fmt::format("width_{}", i), std::abs(found.width / expected[i].width - 1)), 1e-3);
        EXPECT_LT(measured(fmt::format("advance_{}", i), std::abs(found.advance / expected[i].advance - 1)), 1e-3);
    }
}

TEST_P(GuidingCentres, ConserveEnergyAndToroidalMomentumInRealEquilibria) {
    for (const char* name : {"diiid_145419_efit", "sparc_dn_freegs", "compassu_baseline_fiesta"}) {
        REQUIRE_FILE(real_equilibrium(name));
        const tokamak::Deck deck = tokamak::parse_deck(R"(
            ions = { kev = 5 }
            orbits = { count = 64, r = { from = 0.1, to = 0.85 }, pitch = { from = -1, to = 1 }, speed = 1.5 }
            time = { dt = 0.02, end = 100 }
            output = { every = 50 })",
                                                       {equilibrium_setting(real_equilibrium(name))});
        double energy = 0, momentum = 0;
        for (const Orbit& orbit : follow_orbits(deck, *queue)) {
            EXPECT_FALSE(orbit.lost) << name;
            for (const OrbitPoint& point : orbit.path) {
                energy = std::max(energy, std::abs(point.energy / orbit.path[0].energy - 1));
                momentum = std::max(momentum, std::abs(point.toroidal_momentum - orbit.path[0].toroidal_momentum));
            }
        }
        EXPECT_LT(measured(fmt::format("energy_{}", name), energy), 1e-4);
        // Its kinetic part, rho v, changes by its own size along a banana.
        EXPECT_LT(measured(fmt::format("momentum_{}", name), momentum / (1.5 * deck.larmor_radius)), 0.01);
    }
}

TEST_P(GuidingCentres, PuncturesOfAFieldLineAdvanceByOneOverQ) {
    const double q = 0.86 - 0.16 * 0.5 + 2.52 * 0.25;
    for (const double pitch : {1, -1}) {
        const auto deck =
            tokamak_deck("orbits", one_orbit(0.5, 1, pitch, {"ions.rho_star=1e-5", "output.punctures=20"}));
        const std::vector<OrbitPoint> punctures = follow_orbits(deck, *queue)[0].punctures;
        ASSERT_EQ(punctures.size(), 20);
        for (int i = 0; i < 20; ++i) {
            const OrbitPoint& at = punctures[i];
            const double r = radius_of(at), straight = std::atan2(std::sqrt(1 - r * r) * at.Z, at.R - 1 + r * r);
            EXPECT_NEAR(at.phi, pitch * full_turn * (i + 1), 1e-5);
            EXPECT_NEAR(r, 0.18, 3e-5);
            EXPECT_NEAR(std::remainder(straight - at.phi / q, full_turn), 0, 0.01);
        }
    }
}

TEST_P(GuidingCentres, ALostIonEndsOnTheWall) {
    const auto end_of = [&](double pitch, const char* dt) {
        const Orbit orbit = follow_orbits(tokamak_deck("orbits", one_orbit(0.9, 6, pitch, {dt})), *queue)[0];
        EXPECT_EQ(orbit.lost, pitch > 0);  // against the current, its banana opens outwards
        if (orbit.lost) {
            EXPECT_NEAR(orbit.path.back().energy / orbit.path.front().energy, 1, 2e-6);
        }
        return orbit.path.back();
    };
    const OrbitPoint coarse = end_of(0.5, "time.dt=0.02"), fine = end_of(0.5, "time.dt=0.002");
    EXPECT_NEAR(radius_of(coarse), 0.36, 2e-5);
    EXPECT_NEAR(coarse.time, fine.time, 2e-3);
    EXPECT_NEAR(end_of(-0.5, "time.dt=0.02").time, 200, 1e-9);
}

TEST_P(GuidingCentres, KeepTheStartEverySoManyStepsAndTheEnd) {
    const auto times = [&](const Settings& settings, std::int64_t stop_after = INT64_MAX) {
        std::vector<double> found;
        const auto deck = tokamak_deck("orbits", one_orbit(0.5, 1, 0.3, settings));
        const auto orbits = follow_orbits(deck, *queue, [&](std::int64_t steps) { return steps < stop_after; });
        for (const OrbitPoint& point : orbits[0].path) found.push_back(std::round(point.time / deck.dt));
        return found;
    };
    using testing::ElementsAre;
    EXPECT_THAT(times({"time.steps=25", "output.every=10"}), ElementsAre(0, 10, 20, 25));
    EXPECT_THAT(times({"time.steps=20", "output.every=10"}), ElementsAre(0, 10, 20));
    EXPECT_THAT(times({"time.steps=25", "output.every=0"}), ElementsAre(0, 25));
    EXPECT_THAT(times({"time.steps=0"}), ElementsAre(0));
    EXPECT_THAT(times({"output.every=1000"}, 1), ElementsAre(0, 1000, 1024));
}

TEST(TokamakDeck, TellsOfItsFileUnlessCirclesReplaceIt) {
    const ScratchFile file(geqdsk_text(tokamak_deck("orbits").equilibrium(), {.current_factor = 0}), ".geqdsk");
    const std::string text = equilibrium_setting(file.path) + R"(
        equilibrium.toroidal_direction = "clockwise"
        ions = { kev = 1, mass = 3 }
        orbits = { r = 0.5, pitch = 0.3 }
        time = { dt = 0.1, steps = 1 })";
    const auto from_file = TokamakDeck::parse(text);
    EXPECT_THAT(from_file.warnings(), testing::Contains(testing::HasSubstr("but psi holds")));
    EXPECT_THAT(from_file.assumed(), testing::Contains(testing::HasSubstr(" clockwise")));

    Settings circles{"equilibrium.minor_radius=0.3", "equilibrium.q=2", "ions.rho_star=0.01"};
    EXPECT_THAT(TokamakDeck::parse(text, circles).assumed(), testing::IsEmpty());
    circles.emplace_back("ions.mass=2");
    EXPECT_THAT([&] { TokamakDeck::parse(text, circles); }, throws<InputError>("goes with `kev`"));
}

TEST(TokamakDeck, NamesTheCauseOfBadInput) {
    const std::tuple<const char*, Settings, const char*> cases[] = {
        {"cyclone", {"mesh.spaceing=3"}, "spacing"},
        {"cyclone", {"equilibrium.q='1 - 2*r'"}, "must keep its sign"},
        {"cyclone", {"equilibrium.q='1 + x'"}, "may depend only on r"},
        {"cyclone", {"equilibrium.file=absent.geqdsk"}, "absent.geqdsk"},
        {"cyclone", {"equilibrium.file=absent.geqdsk", "equilibrium.q=2"}, "is only for circles"},
        {"cyclone", {"constants.r=1"}, "is the radius"},
        {"cyclone", {"ions.kev=2"}, "needs a size and a field"},
        {"cyclone", {"ions.temperature='0.8 - r'"}, "must be positive up to r = 0.97"},
        {"cyclone", {"mesh.inner=0.9"}, "must be beyond inner"},
        {"cyclone", {"mesh.inner=0.01"}, "at least one spacing"},
        {"cyclone", {"modes.knot_spacing=1"}, "at least the spacing of the mesh's nodes"},
        {"cyclone", {"modes.knot_spacing=50"}, "must fit 4 times"},
        {"cyclone", {"modes.n=[10, 10]"}, "has 10 twice"},
        {"cyclone", {"output.punctures=5"}, "only for [orbits]"},
        {"orbits", {"markers.count=5"}, "has no effect on [orbits]"},
        {"orbits", {"orbits.pitch=[0.1, 0.2]"}, "has 2 values, and there are 6 orbits"},
        {"orbits", {"orbits.pitch={from = 0, to = 1}"}, "orbits.count is missing"},
        {"orbits", {"time.dt=0.5"}, "for a speed of 6"},
        {"orbits", {"time.end=1e7"}, "the limit is"}};
    for (const auto& bad : cases)
        EXPECT_THAT([&] { tokamak_deck(std::get<0>(bad), std::get<1>(bad)); }, throws<InputError>(std::get<2>(bad)));
}

}  // namespace
}  // namespace trine::test
