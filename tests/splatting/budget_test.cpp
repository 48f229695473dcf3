// Rankings, budgets and gazes, against what they promise.
#include <numbers>
#include <random>

#include "splatting/arrays.h"
#include "splatting/render/rasteriser.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"
#include "trine/splat_files.h"

namespace trine::test {
namespace {

using Eigen::Vector3f;
using splatting::Rasteriser;

/// An opaque square of side 2 at z = 0, of overlapping discs, with slow waves of colour.
Splats wall(int side) {
    Splats splats;
    std::mt19937 random;
    std::uniform_real_distribution<float> jitter(-0.2f, 0.2f);
    const float spacing = 2 / float(side);
    for (int i = 0; i < side * side; ++i) {
        const auto [row, column] = std::div(i, side);
        const float x = spacing * (float(column) + jitter(random)) - 1, y = spacing * (float(row) + jitter(random)) - 1;
        add_ball(splats, {x, y, 0.1f * spacing * jitter(random)}, spacing * (0.7f + jitter(random)),
                 Vector3f(std::sin(9 * x), std::sin(7 * y), jitter(random)).array() / 2 + 0.5f, 0.95f);
        splats.scales.back().z() /= 10;
    }
    return splats;
}

double mean_alpha(const std::vector<float>& rgba) {
    return Eigen::Matrix4Xf::Map(rgba.data(), 4, std::ssize(rgba) / 4).row(3).cast<double>().mean();
}

class Budgets : public LongKernelTest {
protected:
    static std::vector<float> draw(Rasteriser& rasteriser, const Camera& camera, const RenderOptions& options = {}) {
        rasteriser.render(camera, options);
        std::vector<float> rgba(rasteriser.size(Layer::rgba));
        rasteriser.read(Layer::rgba, rgba);
        return rgba;
    }

    std::vector<float> draw(const Splats& splats, const Camera& camera) {
        Rasteriser rasteriser(*queue);
        rasteriser.add(splats);
        return draw(rasteriser, camera);
    }

    splatting::Contributions weigh(const Splats& splats, const Camera& camera) {
        splatting::ContributionMeter meter(*queue, int(splats.size()));
        const splatting::DeviceSplats stored(*queue, splats);
        meter.add_view(stored.drawable(), camera);
        return meter.contributions();
    }
};
ON_EVERY_BACKEND(Budgets);

TEST_P(Budgets, AContributionIsWhatOneWhiteSplatAmongBlackOnesGives) {
    Splats splats = random_splats(900, 0, 0.15f);
    const Camera camera = camera_before(2.5f, 50, 37);
    const splatting::Contributions found = weigh(splats, camera);
    double all = 0;
    for (std::size_t i = 5; i < splats.size(); i += 61) {
        std::ranges::fill(splats.harmonics, Vector3f::Constant(-9));
        splats.harmonics[i].setConstant(0.5f / kernel::SH_C0);
        const std::vector<float> rgba = draw_by_definition({{splats}}, camera).rgba;
        const double pixels = Eigen::Matrix4Xf::Map(rgba.data(), 4, std::ssize(rgba) / 4).row(0).sum();
        EXPECT_NEAR(found.pixels[i], pixels, 0.02 + 0.005 * pixels) << i;
        all += pixels;
    }
    EXPECT_GT(all, 5);
}

TEST_P(Budgets, WhatIsHiddenGoesFirstAndWhatIsWideAndFaintNext) {
    Splats splats;
    add_ball(splats, {0, 0, 0}, 0.6f, Vector3f::Ones(), 0.02f);
    add_ball(splats, {0, 0, 9}, 0.02f, Vector3f::Ones(), 0.1f);
    add_ball(splats, {0, 0, -0.5f}, 0.04f, Vector3f::Ones(), 1);
    const splatting::Contributions found = weigh(splats, camera_before(2, 128, 128));
    ASSERT_GT(found.pixels[0], found.pixels[2]);
    EXPECT_THAT(splatting::rank_splats(splats, found).ranks, ::testing::ElementsAre(1, 2, 0));
}

TEST_P(Budgets, AWallStaysOpaqueAndLooksTheMoreAlikeTheMoreIsKept) {
    const Camera camera = camera_before(1.6f, 160, 160);
    Rasteriser rasteriser(*queue);
    rasteriser.add(wall(80));
    rasteriser.rank(std::array{camera_before(2.4f, 200, 200)});
    const std::vector<float> whole = draw(rasteriser, camera);
    double before = 0;
    for (const double fraction : {0.03, 0.1, 0.25, 0.4, 0.7}) {
        const std::vector<float> thinned = draw(rasteriser, camera, {.budget = {fraction}});
        EXPECT_GT(measured(fmt::format("alpha_{}", fraction), mean_alpha(thinned)), 0.93 * mean_alpha(whole))
            << fraction;
        EXPECT_GT(psnr(thinned, whole), std::exchange(before, psnr(thinned, whole))) << fraction;
    }
    EXPECT_EQ(draw(rasteriser, camera, {.budget = {.count = 6400}}), whole);
}

TEST_P(Budgets, ThinnedSplatsAreWhatTheBudgetDrawsWhereverItsSetStands) {
    const Splats splats = random_splats(3001, 2, 0.1f);
    const Placement placement{{0.1f, 0.2f, 0}, Eigen::Quaternionf(Eigen::AngleAxisf(1, Vector3f::UnitY())), 0.8f};
    const Camera camera = camera_before(2.5f, 80, 60), view = camera_before(3, 90, 90);
    Rasteriser rasteriser(*queue);
    rasteriser.add(splats);
    rasteriser.rank({&view, 1});
    rasteriser.place(0, placement);
    for (const std::size_t count : {1, 7, 750, 1111, 3000}) {
        const Splats kept = thin(splats, {.count = count}, {&view, 1}, {.backend = GetParam()});
        ASSERT_EQ(kept.size(), count);
        EXPECT_GT(psnr(draw(rasteriser, camera, {.budget = {.count = count}}),
                       draw_by_definition({{kept, placement}}, camera).rgba),
                  65);
        EXPECT_DOUBLE_EQ(rasteriser.fraction(), double(count) / 3001);
    }
}

TEST_P(Budgets, MergeDeltasMoveWithTheirSplats) {
    const Splats rest = wall(50);
    const auto turned = [](double time) {
        return Placement{.rotation = Eigen::Quaternionf(Eigen::AngleAxisf(float(3 * time), Vector3f::UnitZ()))};
    };
    const Camera camera = camera_before(3, 100, 100);
    Rasteriser moving(*queue), placed(*queue);
    for (Rasteriser* each : {&moving, &placed}) {
        each->add(rest);
        each->rank({&camera, 1});
    }
    moving.set(0).generator = [&](double time, const Camera& /*camera*/, SplatTarget& target) {
        Splats now = rest;
        transform(now, turned(time));
        std::vector<float> wxyz;
        for (const Eigen::Quaternionf& q : now.rotations) wxyz.insert(wxyz.end(), {q.w(), q.x(), q.y(), q.z()});
        target.update({.means = {now.means[0].data(), 3 * now.size()}, .rotations = wxyz});
    };
    for (const double time : {0.4, 0.9}) {
        placed.place(0, turned(time));
        EXPECT_GT(psnr(draw(moving, camera, {.time = time, .budget = {0.2}}), draw(placed, camera, {.budget = {0.2}})),
                  55);
    }
}

TEST_P(Budgets, AWallOfSplatsThatComeAndGoStaysOpaqueThroughout) {
    constexpr int shifts = 3;
    const Splats walls = merge({wall(40), wall(41), wall(42)});
    const Camera camera = camera_before(1.6f, 80, 80);
    Rasteriser rasteriser(*queue);
    rasteriser.set(rasteriser.add(walls)).generator = [&](double time, const Camera& /*camera*/, SplatTarget& target) {
        std::vector<float> opacities;
        for (int k = 0; k < shifts; ++k)
            opacities.insert(opacities.end(), std::size_t(40 + k) * (40 + k), k == std::lround(2 * time) ? 0.95f : 0);
        target.update({.opacities = opacities});
    };
    rasteriser.rank(std::vector(12, camera_before(2.4f, 100, 100)));
    for (const double time : {0.0, 0.5, 1.0}) {
        EXPECT_GT(measured(fmt::format("alpha_at_{}", time),
                           mean_alpha(draw(rasteriser, camera, {.time = time, .budget = {0.25}}))),
                  0.85)
            << time;
    }
}

TEST_P(Budgets, ACountIsSharedAfterTheSetsThatAreDrawnWhole) {
    const Camera camera = camera_before(3, 32, 32);
    Rasteriser rasteriser(*queue);
    for (const int count : {1000, 300, 1}) rasteriser.add(random_splats(count, 0, 0.1f));
    rasteriser.render(camera, {.budget = {.count = 5000}});
    EXPECT_FALSE(rasteriser.set(0).was_ranked());
    rasteriser.rank({&camera, 1});
    rasteriser.set(1).target.fill(random_splats(200, 0, 0.1f));
    rasteriser.render(camera, {.budget = {.count = 300}});
    EXPECT_DOUBLE_EQ(rasteriser.fraction(), (100 + 200 + 1) / 1201.0) << "and no set loses its last splat";
}

TEST_P(Budgets, AGazeKeepsItsFoveaAndMovesWithoutJumps) {
    Camera camera = camera_before(2, 200, 150);
    camera.cx = 80;
    Rasteriser rasteriser(*queue);
    Splats flat = wall(90);
    for (Vector3f& mean : flat.means) mean.z() = 0;  // so that no two ever change places in depth
    rasteriser.add(flat);
    rasteriser.rank({&camera, 1});
    const Gaze gaze{{0.3f, 0.6f}, 5};
    const std::array pictures{draw(rasteriser, camera), draw(rasteriser, camera, {.gaze = gaze}),
                              draw(rasteriser, camera, {.budget = {.count = 90 * 90 / 8}})};
    const auto between = [&](int picture, float least, float most) {
        std::vector<float> chosen;
        for (int i = 0; i < 200 * 150; ++i) {
            const auto [y, x] = std::div(i, 200);
            const Vector3f ray(float(x) + 0.5f - 80, float(y) + 0.5f - 75, camera.fx);
            const float degrees = std::acos(ray.normalized().dot(Vector3f(-20, 15, camera.fx).normalized())) * 180 /
                                  std::numbers::pi_v<float>;
            if (degrees >= least && degrees < most) std::copy_n(&pictures[picture][4L * i], 4, back_inserter(chosen));
        }
        return chosen;
    };
    EXPECT_GT(psnr(between(1, 0, 5), between(0, 0, 5)), 80);
    EXPECT_GT(psnr(between(1, 5, 15), between(0, 5, 15)), psnr(between(2, 5, 15), between(0, 5, 15)) + 3);
    EXPECT_GT(psnr(between(1, 26, 90), between(2, 26, 90)), 80) << "far away, it is a budget of an eighth";

    const RenderOptions elsewhere{.gaze = Gaze{{0.8f, 0.2f}, 9}};
    const std::vector<float> afresh = draw(rasteriser, camera, elsewhere);
    EXPECT_EQ(draw(rasteriser, camera, {.gaze = gaze}), pictures[1]) << "the gaze before leaves no trace";
    EXPECT_EQ(draw(rasteriser, camera, elsewhere), afresh);

    // A change ten times as small has an error 20 dB lower, unless splats pop in and out.
    const auto moved = [&](float by) {
        return psnr(draw(rasteriser, camera, {.gaze = Gaze{{0.3f + by, 0.6f}, 5}}), pictures[1]);
    };
    EXPECT_GT(moved(0.001f), moved(0.01f) + 17);
}

TEST_P(Budgets, ACaptureBeatsRandomAndFaintestRemovalFromNewViews) {
    REQUIRE_FILE(outside_data("splatting/formats/small.ply"));
    const Splats splats = load_splats(outside_data("splatting/formats/small.ply")).splats;
    const std::vector<Camera> views = orbit(splats, {.frames = 8, .view = {200, 150}});
    const Camera camera = look_at({1.4f, -1.3f, 0.6f}, {0, -0.3f, 0}, {200, 150});
    const std::vector<float> whole = draw(splats, camera);
    std::vector<float> lots = splats.opacities;
    std::ranges::generate(lots, std::minstd_rand());
    for (const double fraction : {0.5, 0.25, 0.1}) {
        const double ours = psnr(draw(thin(splats, {fraction}, views, {.backend = GetParam()}), camera), whole);
        for (const std::vector<float>& scores : {lots, splats.opacities}) {
            std::vector<float> sorted = scores;
            std::ranges::sort(sorted, std::greater());
            Splats kept = splats;
            splatting::keep_if(kept, [&](std::size_t i) {
                return scores[i] >= sorted[std::size_t(fraction * double(sorted.size()))];
            });
            EXPECT_GT(ours, psnr(draw(kept, camera), whole) + 2) << fraction;
        }
    }
}

TEST_P(Budgets, SetsThatAreEmptyOrDegenerateAreRankedToo) {
    Splats odd = random_splats(64, 0, 0.1f);
    std::fill_n(odd.means.begin(), 40, Vector3f::Zero());
    std::fill_n(odd.scales.begin(), 20, Vector3f::Zero());
    odd.opacities[50] = 0;
    odd.means[60].x() = NAN;
    const Camera camera = camera_before(3, 32, 32);
    Rasteriser rasteriser(*queue);
    rasteriser.add({});
    rasteriser.add(odd);
    rasteriser.rank({&camera, 1});
    EXPECT_GT(mean_alpha(draw(rasteriser, camera, {.budget = {0.3}, .gaze = Gaze()})), 0);
    EXPECT_THAT([&] { draw(rasteriser, camera, {.budget = {0}}); }, throws<InputError>("fraction must be above 0"));
    EXPECT_THAT([&] { draw(rasteriser, camera, {.gaze = Gaze{.radius = -1}}); }, throws<InputError>("radius"));
}

TEST(FrameTimeController, SettlesJustWithinTheTimeOrAtAnEnd) {
    const auto seconds_for = [](double fraction) { return 0.002 + 0.02 * std::pow(fraction, 0.7); };
    splatting::FrameTimeController controller;
    const auto normalise_splat = [&](double wanted) {
        for (int frame = 0; frame < 40; ++frame)
            controller.update(controller.fraction(), seconds_for(controller.fraction()), wanted);
        return controller.fraction();
    };
    for (const double wanted : {0.008, 0.004, 0.016})
        EXPECT_NEAR(seconds_for(normalise_splat(wanted)) / wanted, 0.925, 0.075);
    EXPECT_EQ(normalise_splat(0.001), 1.0 / 256);
    EXPECT_EQ(normalise_splat(0.03), 1);
}

TEST(BudgetText, IsAShareACountOrATime) {
    using splatting::parse_budget;
    for (const char* text : {"25%", "25 %", "0.25"}) EXPECT_EQ(parse_budget(text).fraction, 0.25);
    for (const char* text : {"1100000", "1.1M", "1100k", "1.1e6"}) EXPECT_EQ(parse_budget(text).count, 1'100'000);
    EXPECT_EQ(parse_budget("8ms").seconds, 0.008);
    for (const char* text : {"", "0", "1", "-1", "101%", "2.5", "nan", "1e30", "0,25", "8s"})
        EXPECT_THAT([&] { parse_budget(text); }, throws<InputError>("is no budget")) << text;
}

}  // namespace
}  // namespace trine::test
