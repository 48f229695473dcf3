// The renderer against the definition, and against pictures whose values are known.
#include "splatting/render/own_frame.h"
#include "splatting/render/rasteriser.h"
#include "tests/splatting/samples.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

using Eigen::Vector3f;
using splatting::Rasteriser;
using ::testing::Each, ::testing::FloatNear, ::testing::Pointwise;

constexpr float half_step = 1e-3f;
constexpr float packed_depth = 0.3f * half_step;  // a depth depends on the scales, which are halves of up to 0.3
const Vector3f red = Vector3f::UnitX(), green = Vector3f::UnitY(), blue = Vector3f::UnitZ();

class Render : public LongKernelTest {
protected:
    static std::vector<float> read(Rasteriser& rasteriser, Layer layer = Layer::rgba) {
        std::vector<float> values(rasteriser.size(layer));
        rasteriser.read(layer, values);
        return values;
    }

    Picture draw(const std::vector<OracleSet>& sets, const Camera& camera, const RenderOptions& options = {},
                 std::size_t max_pairs = splatting::default_most_pairs) {
        Rasteriser rasteriser(*queue, max_pairs);
        for (const auto& [splats, placement] : sets) rasteriser.add(splats, placement);
        rasteriser.render(camera, options);
        if (!options.depth) return {read(rasteriser)};
        return {read(rasteriser), read(rasteriser, Layer::expected_depth), read(rasteriser, Layer::median_depth)};
    }

    double against_definition(const std::vector<OracleSet>& sets, const Camera& camera,
                              const RenderOptions& options = {}) {
        return measured("psnr", psnr(draw(sets, camera, options).rgba, draw_by_definition(sets, camera, options).rgba));
    }
};

double fraction_within(float tolerance, const std::vector<float>& a, const std::vector<float>& b) {
    std::size_t close = 0;
    for (std::size_t i = 0; i < a.size(); ++i) close += std::size_t(std::abs(a[i] - b.at(i)) <= tolerance);
    return double(close) / double(a.size());
}

void expect_every_pixel(const std::vector<float>& rgba, const Eigen::Vector4f& expected) {
    const Eigen::Map<const Eigen::Matrix4Xf> pixels(rgba.data(), 4, std::ssize(rgba) / 4);
    EXPECT_LE((pixels.colwise() - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>(), half_step);
}

TEST_P(Render, HarmonicsOfEveryDegree) {
    for (int degree = 0; degree <= Splats::highest_degree; ++degree) {
        const Splats own = random_splats(700, degree, 0.2f, degree), full = random_splats(700, 3, 0.2f, degree);
        EXPECT_GT(against_definition({{own}}, camera_before(2, 75, 50)), same_picture) << degree;
        EXPECT_GT(against_definition({{full}}, camera_before(2, 75, 50), {.degree = degree}), same_picture) << degree;
    }
}

TEST_P(Render, FullIntrinsicsAndBackground) {
    Camera camera{.width = 131, .height = 77, .fx = 90, .fy = 140, .cx = 20.3f, .cy = 61};
    camera.rotation = Eigen::AngleAxisf(2, Vector3f(1, 2, 3).normalized()).matrix();
    camera.position = -2 * camera.rotation.col(2);
    EXPECT_GT(against_definition({{random_splats(1500, 3, 0.3f)}}, camera, {.background = {0.2f, 0.5f, 1}}),
              same_picture);
}

TEST_P(Render, AntialiasedAsTheSetSaysUnlessOverridden) {
    Splats splats = random_splats(2000, 1, 0.05f);
    const Camera camera = camera_before(2, 64, 64);
    const std::vector<float> plain = draw({{splats}}, camera).rgba;
    splats.antialiased = true;
    EXPECT_GT(against_definition({{splats}}, camera), same_picture);
    EXPECT_LT(psnr(draw({{splats}}, camera).rgba, plain), 30);
    EXPECT_EQ(draw({{splats}}, camera, {.antialiased = false}).rgba, plain);
}

TEST_P(Render, CameraInsideTheSceneWithAnyNearLimit) {
    for (const float near : {0.5f, 0.2f, 0.001f}) {
        Camera camera = camera_before(0, 97, 70);
        camera.near = near;
        EXPECT_GT(against_definition({{random_splats(3000, 2, 0.05f)}}, camera), same_picture) << near;
    }
}

TEST_P(Render, NeedlesAndDiscsLoseNoTile) {
    Splats splats = random_splats(40, 0, 1);
    for (std::size_t i = 0; i < splats.size(); ++i)
        splats.scales[i] = {i % 4 == 0 ? 30.0f : 1, 1e-4f, i % 3 ? 0 : 0.02f};
    const Camera camera = camera_before(2.5f, 400, 300);
    const Picture ours = draw({{splats}}, camera), wanted = draw_by_definition({{splats}}, camera);
    EXPECT_GT(measured("psnr", psnr(ours.rgba, wanted.rgba)), 55);
    EXPECT_THAT(ours.rgba, Pointwise(FloatNear(0.03f), wanted.rgba));
}

// Alone, a splat is at least 1/255 opaque wherever it is drawn, so a tile test that is too tight shows exactly.
TEST_P(Render, OneSplatCoversItsWholeEllipse) {
    const Camera camera = camera_before(2, 150, 110);
    int covered = 0, missed = 0;
    for (unsigned seed = 0; seed < 40; ++seed) {
        const std::vector<OracleSet> sets{{random_splats(1, 0, 0.7f, seed)}};
        const Picture ours = draw(sets, camera), wanted = draw_by_definition(sets, camera);
        for (std::size_t alpha = 3; alpha < ours.rgba.size(); alpha += 4) {
            if (wanted.rgba[alpha] < 1.03f / 255) continue;
            ++covered;
            missed += int(ours.rgba[alpha] == 0);
        }
    }
    EXPECT_GT(covered, 20'000);
    EXPECT_EQ(missed, 0);
}

TEST_P(Render, PlacedSetsShareOneSort) {
    const Placement placement{{0.2f, -0.1f, 0.3f}, Eigen::Quaternionf(2, 1, -1, 3), 1.7f};
    Splats second = random_splats(777, 3, 0.1f, 1);
    second.antialiased = true;
    const std::vector<OracleSet> sets{{random_splats(513, 1, 0.2f)}, {}, {second, placement}};
    const Camera camera = camera_before(3, 80, 60);
    EXPECT_GT(against_definition(sets, camera), same_picture);

    Rasteriser moved(*queue);
    for (const OracleSet& set : sets) moved.add(set.splats);
    moved.render(camera);
    moved.place(2, placement);
    moved.render(camera);
    EXPECT_EQ(read(moved), draw(sets, camera).rgba);
}

TEST_P(Render, DepthsFollowTheDefinition) {
    const std::vector<OracleSet> sets{{random_splats(1500, 0, 0.15f), {.scale = 2}}};
    const Camera camera = camera_before(6, 90, 70);
    const Picture ours = draw(sets, camera, {.depth = true}), wanted = draw_by_definition(sets, camera);
    EXPECT_GT(psnr(ours.rgba, wanted.rgba), same_picture);
    // Both jump where an alpha passes a threshold.
    EXPECT_GT(measured("expected", fraction_within(0.01f, ours.expected_depth, wanted.expected_depth)), 0.995);
    EXPECT_GT(measured("median", fraction_within(packed_depth, ours.median_depth, wanted.median_depth)), 0.995);
}

TEST_P(Render, TinySplatsOnFineTilesFollowTheDefinition) {
    Splats splats = random_splats(12'000, 1, 0.04f);
    for (float& opacity : splats.opacities) opacity *= 0.3f;
    for (std::size_t i = 0; i < splats.size(); i += 3) splats.means[i].z() = -0.5f;  // ties
    const Camera camera = camera_before(2, 42, 35);
    ASSERT_TRUE(splatting::tiling_for(camera, splats.size()).fine);

    const Picture ours = draw({{splats}}, camera, {.depth = true}), wanted = draw_by_definition({{splats}}, camera);
    EXPECT_GT(measured("psnr", psnr(ours.rgba, wanted.rgba)), same_picture);
    EXPECT_GT(measured("expected", fraction_within(0.01f, ours.expected_depth, wanted.expected_depth)), 0.995);
    EXPECT_GT(measured("median", fraction_within(packed_depth, ours.median_depth, wanted.median_depth)), 0.995);
    EXPECT_GT(psnr(draw({{splats}}, camera).rgba, wanted.rgba), same_picture);

    const Picture tight = draw({{splats}}, camera, {.depth = true}, 5000);
    EXPECT_THAT(tight.rgba, Pointwise(FloatNear(half_step), ours.rgba));
    EXPECT_EQ(tight.median_depth, ours.median_depth);
}

/// Faint discs that overlap deeply, each a little raised and tilted, half a unit below the origin.
Splats rough_ground(int count) {
    Splats splats = random_splats(count, 0, 1);
    for (std::size_t i = 0; i < splats.size(); ++i) {
        splats.means[i] = Vector3f(0, 0.5f, 2) + splats.means[i].cwiseProduct(Vector3f(2, 0.04f, 1));
        splats.scales[i] = {0.15f, 0.002f, 0.15f};
        splats.rotations[i] = Eigen::Quaternionf::Identity().slerp(0.05f, splats.rotations[i]);
        splats.opacities[i] *= 0.3f;
    }
    return splats;
}

TEST_P(Render, TheMedianOfRoughGroundIsNearThatOfSplatsSortedAlongEachRay) {
    const Splats ground = rough_ground(5000);
    for (const int side : {24, 64}) {
        const Camera camera = camera_before(0, side, side);
        ASSERT_EQ(splatting::tiling_for(camera, ground.size()).fine, side == 24);
        const std::vector<float> ours = draw({{ground}}, camera, {.depth = true}).median_depth,
                                 sorted = draw_by_definition({{ground}}, camera).sorted_median_depth;
        double seen = 0, near = 0;
        for (std::size_t i = 0; i < ours.size(); ++i) {
            seen += double(sorted[i] > 0);
            near += double(std::abs(ours[i] - sorted[i]) < 0.1f * sorted[i]);
        }
        EXPECT_GT(seen, 0.2 * double(ours.size()));
        EXPECT_GT(measured("within a tenth", near / seen), 0.97);  // in the order of the means, under 0.9
    }
}

// Two discs cross, so in part of the picture the one with the nearer mean is behind.
TEST_P(Render, ASplatGivesItsDepthThoughItIsBlendedAfterOneBehindIt) {
    Splats splats;
    add_ball(splats, {0, 0, 2}, 1, red, 0.9f);
    add_ball(splats, {0, 0, 2.1f}, 1, green, 0.9f);
    splats.scales[0] = splats.scales[1] = {5, 5, 1e-4f};
    splats.rotations[0] = Eigen::AngleAxisf(0.6f, Vector3f::UnitX());
    const Camera camera = camera_before(0, 32, 32);
    const std::vector<float> ours = draw({{splats}}, camera, {.depth = true}).median_depth;
    EXPECT_THAT(ours, Pointwise(FloatNear(half_step), draw_by_definition({{splats}}, camera).sorted_median_depth));
    EXPECT_NEAR(std::ranges::max(ours), 2.1f, half_step);
}

TEST_P(Render, SplatsThatFillTheScreen) {
    Splats splats;
    add_ball(splats, {0, 0, 3}, 1e3f, blue, 1);
    add_ball(splats, {0, 0, 1}, 1e3f, red, 0.25f);
    add_ball(splats, {0, 0, 2}, 1e12f, green, 0.5f);
    const Picture picture = draw({{splats}}, camera_before(0, 333, 200), {.depth = true});
    const Vector3f weights(0.25f, 0.75f * 0.5f, 0.375f * 0.99f);
    expect_every_pixel(picture.rgba, {weights.x(), weights.y(), weights.z(), weights.sum()});
    EXPECT_THAT(picture.expected_depth, Each(FloatNear(weights.dot(Vector3f(1, 2, 3)) / weights.sum(), half_step)));
    EXPECT_THAT(picture.median_depth, Each(2));
}

TEST_P(Render, TiesFallInTheOrderGiven) {
    Splats splats = random_splats(1000, 0, 0.3f);
    for (Vector3f& mean : splats.means) mean.z() = 0;
    EXPECT_GT(against_definition({{splats}}, camera_before(2, 64, 48)), same_picture);
}

TEST_P(Render, NothingToSeeIsTheBackground) {
    const std::vector<OracleSet> no_set, empty_set(1), behind{{random_splats(300, 0, 0.1f), {.position = {0, 0, -9}}}};
    for (const auto& sets : {no_set, empty_set, behind}) {
        for (const int side : {1, 45}) {
            const Picture picture = draw(sets, camera_before(0, side, side), {.background = green, .depth = true});
            expect_every_pixel(picture.rgba, {0, 1, 0, 0});
            EXPECT_THAT(picture.expected_depth, Each(0));
            EXPECT_THAT(picture.median_depth, Each(0));
        }
    }
}

TEST_P(Render, SplatsThatAreNotFiniteAreNotSeen) {
    const Splats good = random_splats(100, 1, 0.2f);
    Splats bad = random_splats(7, 1, 1, 1);
    bad.means[0].x() = bad.opacities[1] = bad.harmonics[2 * 4 + 3].y() = NAN;
    bad.scales[3].z() = bad.means[4].z() = INFINITY;
    bad.rotations[5].coeffs().setZero();
    bad.scales[6].setConstant(3e38f);
    EXPECT_EQ(draw({{bad}, {good}}, camera_before(2, 40, 40)).rgba, draw({{good}}, camera_before(2, 40, 40)).rgba);
}

TEST_P(Render, PairsThatOverflowTheBufferLoseNoSplat) {
    const std::vector<OracleSet> sets{{random_splats(20'000, 0, 0.03f)}};
    const Camera camera = camera_before(2, 100, 70);
    const Picture roomy = draw(sets, camera, {.depth = true});
    for (const std::size_t max_pairs : {0, 100, 12'000}) {
        const Picture tight = draw(sets, camera, {.depth = true}, max_pairs);
        EXPECT_THAT(tight.rgba, Pointwise(FloatNear(half_step), roomy.rgba)) << max_pairs;
        EXPECT_EQ(tight.median_depth, roomy.median_depth) << max_pairs;
    }
}

/// Bins one set of splats, as the rasteriser does before its blend.
struct OneSetBinner {
    OneSetBinner(Queue& given, const Splats& set, std::size_t max_pairs)
        : queue(given), splats(given, set), binner(given, splatting::chunks_of(splats.drawable()), max_pairs) {}

    void bin(const Camera& camera) {
        const Buffer<kernel::View> view = queue.upload(std::vector{splatting::view_of(camera)});
        binner.bin(std::array{splats.drawable()}, {camera, view.ptr()}, {});
        binner.finish();
    }

    Queue& queue;
    splatting::DeviceSplats splats;
    splatting::TileBinner binner;
};

TEST_P(Render, TheBufferGrowsAfterAFrameThatOverflowed) {
    const Splats splats = random_splats(8000, 0, 1.5f);
    const Camera far = camera_before(400, 256, 192), near = camera_before(2, 256, 192);
    OneSetBinner one(*queue, splats, splatting::default_most_pairs);
    one.bin(far);
    const std::size_t capacity = one.binner.pair_capacity();
    one.bin(near);
    ASSERT_GT(one.binner.pairs_needed(), capacity);
    one.bin(near);
    EXPECT_GE(one.binner.pair_capacity(), one.binner.pairs_needed());

    Rasteriser rasteriser(*queue);
    rasteriser.add(splats);
    rasteriser.render(far);
    rasteriser.render(near);
    const std::vector<float> overflowed = read(rasteriser);
    rasteriser.render(near);
    EXPECT_THAT(read(rasteriser), Pointwise(FloatNear(half_step), overflowed));
}

TEST_P(Render, MoreThanFourBillionPairs) {
    Splats splats;
    for (int i = 0; i < 2'200'000; ++i) add_ball(splats, {0, 0, 2}, 1e3f, green, 0.9f);
    add_ball(splats, {0, 0, 1}, 1e3f, red, 0.5f);
    Rasteriser rasteriser(*queue, 1 << 20);
    rasteriser.add(splats);
    rasteriser.render(camera_before(0, 2048, 1024));
    expect_every_pixel(read(rasteriser), {0.5f, 0.5f, 0, 1});
    OneSetBinner one(*queue, splats, 1 << 20);
    one.bin(camera_before(0, 2048, 1024));
    EXPECT_EQ(one.binner.pairs_needed(), splats.size() * 64 * 32);
}

TEST_P(Render, TheLongestSides) {
    for (const bool wide : {true, false}) {
        Camera camera = camera_before(2, wide ? Camera::longest_side : 9, wide ? 9 : Camera::longest_side);
        camera.fx = wide ? 16'000 : 5;
        camera.fy = wide ? 5 : 16'000;
        EXPECT_GT(against_definition({{random_splats(100, 0, 0.1f)}}, camera), same_picture);
    }
}

TEST_P(Render, AFrameDoesNotDependOnEarlierOnes) {
    const Splats splats = random_splats(5000, 2, 0.1f);
    Rasteriser rasteriser(*queue);
    rasteriser.add(splats);
    for (const Camera& camera : {camera_before(2, 50, 40), camera_before(1, 200, 90), camera_before(9, 33, 65)}) {
        rasteriser.render(camera);
        EXPECT_EQ(read(rasteriser), draw({{splats}}, camera).rgba);
    }
}

// A queue that is recording refuses to wait, to upload and to download.
TEST_P(Render, ASteadyFrameNeverWaits) {
    const Splats splats = random_splats(3000, 2, 0.1f);
    Rasteriser rasteriser(*queue);
    rasteriser.add(splats);
    rasteriser.render(camera_before(3, 64, 64));
    if (GetParam() == Backend::cpu) GTEST_SKIP() << "the CPU has nothing to wait for";
    const auto frame = queue->record([&] { rasteriser.render(camera_before(2, 64, 64)); });
    queue->replay(*frame);
    EXPECT_EQ(read(rasteriser), draw({{splats}}, camera_before(2, 64, 64)).rgba);
}

TEST_P(Render, ACropBoxShowsWhatCroppingKeepsAndLosesNothing) {
    const Splats whole = random_splats(3000, 1, 0.1f);
    const Eigen::AlignedBox3f box(Vector3f(-0.3f, -2, -0.5f), Vector3f(0.6f, 0.1f, 0.4f));
    const Camera camera = camera_before(3, 96, 64);
    Splats kept = whole;
    crop(kept, box);

    Rasteriser rasteriser(*queue);
    rasteriser.set(rasteriser.add(whole)).crop = box;
    rasteriser.render(camera);
    EXPECT_GT(psnr(read(rasteriser), draw_by_definition({{kept}}, camera).rgba), same_picture);
    rasteriser.set(0).crop.reset();
    rasteriser.render(camera);
    EXPECT_EQ(read(rasteriser), draw({{whole}}, camera).rgba);
}

TEST_P(Render, ReplacedSplatsAreDrawnAsIfTheyWereNew) {
    const Camera camera = camera_before(3, 96, 64);
    Rasteriser rasteriser(*queue);
    rasteriser.add(random_splats(500, 0, 0.1f));
    for (const Splats& next :
         {random_splats(500, 0, 0.2f, 1), random_splats(2000, 2, 0.1f, 2), Splats(), random_splats(300, 3, 0.1f, 3)}) {
        rasteriser.render(camera);
        rasteriser.set(0).target.fill(next);
        rasteriser.render(camera);
        EXPECT_EQ(read(rasteriser), draw({{next}}, camera).rgba);
    }
}

TEST_P(Render, OverdrawCountsTheSplatsThatAPixelBlendsUntilItIsOpaque) {
    Splats splats;
    for (int i = 0; i < 7; ++i) add_ball(splats, {-0.7f, 0, 0.01f * float(i)}, 0.1f, red, 0.1f);
    for (int i = 0; i < 20; ++i) add_ball(splats, {0.7f, 0, 0.01f * float(i)}, 0.2f, red, 0.8f);
    Rasteriser rasteriser(*queue);
    rasteriser.add(splats);
    rasteriser.render_overdraw(camera_before(3, 90, 64), {});
    const std::vector<float> counts = read(rasteriser, Layer::expected_depth);
    EXPECT_EQ(counts[32 * 90 + 24], 7);
    EXPECT_EQ(counts[32 * 90 + 66], 6);  // 0.2^6 is the first power below 1e-4
    EXPECT_EQ(counts[0], 0);
}

ON_EVERY_BACKEND(Render);

TEST(Renderer, NamesWhatIsWrong) {
    Renderer renderer({.backend = Backend::cpu});
    const auto refuses = [](const std::string& text) { return throws<InputError>(text); };
    EXPECT_THAT([&] { return renderer.read(Layer::rgba); }, refuses("nothing has been rendered"));
    Splats splats = random_splats(3, 1, 1);
    EXPECT_THAT([&] { renderer.add(splats, {.scale = 0}); }, refuses("scale must be positive"));
    EXPECT_EQ(renderer.add(splats), 0);
    splats.degree = 2;
    EXPECT_THAT([&] { renderer.add(splats); }, refuses("3 means need 27 harmonics, and there are 12"));
    EXPECT_THAT([&] { renderer.place(1, {}); }, refuses("no set 1"));

    const Camera camera = camera_before(2, 8, 6);
    EXPECT_THAT([&] { renderer.render({}); }, refuses("width and height"));
    EXPECT_THAT([&] { renderer.render(camera, {.degree = 4}); }, refuses("degree must be"));
    renderer.render(camera);
    EXPECT_THAT([&] { return renderer.read(Layer::median_depth); }, refuses("no depth"));
    std::vector<float> values(5);
    EXPECT_THAT([&] { renderer.read(Layer::rgba, values); }, refuses("192 floats"));
    values.assign(renderer.device_data(Layer::rgba), renderer.device_data(Layer::rgba) + 192);
    EXPECT_EQ(renderer.read(Layer::rgba), values);
}

}  // namespace
}  // namespace trine::test
