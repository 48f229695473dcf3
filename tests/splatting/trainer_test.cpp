// Training, on photos that the renderer makes of a known scene.
#include "splatting/arrays.h"
#include "splatting/training/splat_trainer.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"
#include "tests/support/ranks.h"

namespace trine::test {
namespace {

using splatting::SplatTrainer;

constexpr int photo_count = 41, photo_side = 32;
const TrainingOptions brief{.steps = 60, .splats = 900, .hold_out = 8},
    thorough{.steps = 400, .splats = 500, .hold_out = 8};

Splats true_scene() {
    Splats splats = random_splats(60, 0, 0.3f, 3);
    for (Eigen::Vector3f& scales : splats.scales) scales = scales.cwiseMax(0.08f);
    for (Eigen::Vector3f& colour : splats.harmonics) colour = colour.cwiseMin(1);
    return splats;
}

std::vector<float> cpu_rendering(const Splats& splats, const Camera& camera) {
    Renderer renderer({.backend = Backend::cpu, .threads = 1});
    renderer.add(splats);
    renderer.render(camera);
    return renderer.read(Layer::rgba);
}

/// Over black, or with the scene's alpha.
Photo photo_of(const Camera& camera, bool transparent = false, float gain = 1) {
    const std::vector<float> rgba = cpu_rendering(true_scene(), camera);
    Photo photo{camera};
    for (std::size_t i = 0; i < rgba.size(); i += 4) {
        const float alpha = transparent ? rgba[i + 3] : 1;
        const auto to_level = [](float x) { return std::uint32_t(std::lround(255 * std::min(x, 1.0f))); };
        const auto channel = [&](int k) { return to_level(gain * rgba[i + k] / alpha) << 8 * k; };
        photo.pixels.push_back(to_level(alpha) == 0 ? 0 : channel(0) | channel(1) | channel(2) | to_level(alpha) << 24);
    }
    return photo;
}

/// Its points are near the scene's means, and grey.
Dataset photographed(const std::function<Photo(int, const Camera&)>& take = [](int, const Camera& camera) {
    return photo_of(camera);
}) {
    Dataset dataset;
    for (int i = 0; i < photo_count; ++i) {
        const auto turn = 2.4f * float(i);
        const Eigen::Vector3f position(2.5f * std::cos(turn), 1.5f * std::sin(1.7f * turn), 2.5f * std::sin(turn));
        dataset.photos.push_back(
            take(i, look_at(position, {0, 0, 0}, {.width = photo_side + 3, .height = photo_side, .fov = 60})));
    }
    const Splats scene = true_scene(), shifts = random_splats(120, 0, 1, 4);
    for (std::size_t i = 0; i < shifts.size(); ++i)
        dataset.points.push_back({scene.means[i / 2] + 0.2f * shifts.means[i], {0.5f, 0.5f, 0.5f}});
    return dataset;
}

double mean_psnr(const std::vector<PhotoScore>& scores) {
    double sum = 0;
    for (const PhotoScore& score : scores) sum += score.psnr;
    return sum / double(scores.size());
}

struct Trained {
    Splats splats;
    std::vector<PhotoScore> scores;
    std::vector<float> exposures;
};

Trained train(Queue& queue, const Dataset& dataset, const TrainingOptions& options, Ranks& ranks = Ranks::alone(),
              std::optional<std::size_t> photo_bytes = {}) {
    SplatTrainer trainer(std::make_shared<Dataset>(dataset), options, queue, ranks, photo_bytes);
    trainer.step(trainer.plan().steps);
    EXPECT_EQ(trainer.splat_count(), options.splats);
    return {trainer.splats(), trainer.evaluate(), trainer.exposures()};
}

bool have_same_bits(const Trained& a, const Trained& b) {
    return a.splats.size() > 0 && a.splats.means == b.splats.means && a.splats.scales == b.splats.scales &&
           a.splats.opacities == b.splats.opacities && a.splats.harmonics == b.splats.harmonics &&
           a.exposures == b.exposures && mean_psnr(a.scores) == mean_psnr(b.scores);
}

class Training : public LongKernelTest {};
ON_EVERY_BACKEND(Training);

TEST_P(Training, LearnsTheSceneAndScoresItAsTheRendererDrawsIt) {
    const Dataset dataset = photographed();
    const Trained trained = train(*queue, dataset, thorough);
    EXPECT_GT(measured("psnr", mean_psnr(trained.scores)), 30);
    ASSERT_EQ(trained.scores.size(), 6);
    for (std::size_t i = 0; i < trained.scores.size(); ++i) {
        const Photo& photo = dataset.photos[8 * i];
        const std::vector<float> rgba = cpu_rendering(trained.splats, photo.camera);
        std::vector<float> drawn, wanted;
        for (std::size_t k = 0; k < 3 * photo.pixels.size(); ++k) {
            drawn.push_back(std::min(rgba[k / 3 * 4 + k % 3], 1.0f));
            wanted.push_back(float(photo.pixels[k / 3] >> 8 * (k % 3) & 255) / 255);
        }
        EXPECT_NEAR(trained.scores[i].psnr, psnr(drawn, wanted), 0.05);
    }
}

TEST_P(Training, RepeatsToTheBitWhereverThePhotosAre) {
    const Dataset dataset = photographed();
    const Trained streamed = train(*queue, dataset, brief, Ranks::alone(), 0);
    EXPECT_TRUE(have_same_bits(streamed, train(*queue, dataset, brief, Ranks::alone(),
                                               20 * sizeof(std::uint32_t) * dataset.photos[0].pixels.size())));
    TrainingOptions reseeded = brief;
    reseeded.seed = 1;
    EXPECT_FALSE(have_same_bits(streamed, train(*queue, dataset, reseeded)));
}

TEST_P(Training, GivesTheSameBitsOnAnyNumberOfRanks) {
    const Dataset dataset = photographed();
    const TrainingOptions options{.steps = 20, .splats = 400, .hold_out = 8, .batch = 4};
    const Trained alone = train(*queue, dataset, options);
    for (const int size : {2, 3, 4}) {
        on_ranks(size, [&](Ranks& ranks) {
            const Trained shared = train(*open_queue({.backend = GetParam(), .threads = GetParam() == Backend::cpu}),
                                         dataset, options, ranks);
            EXPECT_TRUE(!ranks.is_root() || have_same_bits(shared, alone)) << size;
        });
    }
}

TEST_P(Training, DensifyingRevivesTheDeadAndKeepsThePicture) {
    Splats initial = random_splats(400, 0, 0.25f, 5);
    for (std::size_t i = 0; i < initial.size(); ++i) {
        initial.opacities[i] = i % 8 == 0 ? 0.001f : std::clamp(initial.opacities[i], 0.05f, 0.95f);
        initial.scales[i] = initial.scales[i].cwiseMax(0.08f);
    }
    splatting::TrainedSplats splats(*queue, Ranks::alone(), 3, initial);
    const Splats before = splats.gather();
    splatting::Densifier(*queue, Ranks::alone(), splats, 300).densify(splats, 600, 1);
    const Splats after = splats.gather();
    EXPECT_EQ(before.size(), 350);
    EXPECT_EQ(after.size(), 600);
    const Camera camera = camera_before(4, 96, 96);
    const auto likeness = [&](const Splats& other) {
        return psnr(cpu_rendering(other, camera), cpu_rendering(before, camera));
    };
    Splats copies = before;
    splatting::keep_if(copies, [](std::size_t i) { return i < 250; });
    EXPECT_GT(measured("psnr", likeness(after)), likeness(merge({before, copies})) + 6);
}

// These depend on no backend.
class TrainingOnTheCpu : public ::testing::Test {
protected:
    double psnr_of(const Dataset& dataset, const TrainingOptions& options = thorough) {
        return mean_psnr(train(*queue, dataset, options).scores);
    }

    std::unique_ptr<Queue> queue = open_queue({.backend = Backend::cpu, .threads = 1});
};

TEST_F(TrainingOnTheCpu, AScene1000TimesLargerOrSmallerTrainsAlike) {
    const auto mean_over_seeds = [&](const Dataset& dataset) {
        constexpr int seeds = 4;
        double sum = 0;
        for (TrainingOptions options = thorough; options.seed < seeds; ++options.seed) sum += psnr_of(dataset, options);
        return sum / seeds;
    };
    const double usual = mean_over_seeds(photographed());
    for (const float scale : {1e-3f, 1e3f}) {
        Dataset scaled = photographed();
        const Eigen::Vector3f shift(30, -20, 10);
        for (Photo& photo : scaled.photos) photo.camera.position = scale * (photo.camera.position + shift);
        for (SparsePoint& point : scaled.points) point.position = scale * (point.position + shift);
        EXPECT_NEAR(mean_over_seeds(scaled), usual, 0.7);
    }
}

TEST_F(TrainingOnTheCpu, PhotosThroughAnyLensGiveTheSceneThatAPinholeSees) {
    for (const bool fisheye : {false, true}) {
        Dataset dataset = photographed([fisheye](int i, Camera camera) {
            if (i % 8 != 0) camera.fisheye = fisheye, camera.distortion = {fisheye ? -0.2f : 0.9f};
            return photo_of(camera);
        });
        const double with_lens = psnr_of(dataset);
        for (Photo& photo : dataset.photos) photo.camera.fisheye = false, photo.camera.distortion = {};
        EXPECT_GT(with_lens, 30);
        EXPECT_GT(with_lens, psnr_of(dataset) + 2);
    }
}

TEST_F(TrainingOnTheCpu, NeedsNoSparsePoints) {
    Dataset dataset = photographed();
    dataset.points.clear();
    EXPECT_GT(psnr_of(dataset, {.steps = 600, .splats = 3000, .hold_out = 8}), 25);
}

TEST_F(TrainingOnTheCpu, WhatIsMaskedLeavesNoTrace) {
    const auto take = [](int i, const Camera& camera) {
        Photo photo = photo_of(camera);
        if (i % 8 != 0) {
            std::fill_n(photo.pixels.begin() + i % 4 * std::ssize(photo.pixels) / 4, photo.pixels.size() / 4,
                        Photo::ignored);
        }
        return photo;
    };
    EXPECT_GT(psnr_of(photographed(take)), 29);
}

TEST_F(TrainingOnTheCpu, TransparentPhotosGiveTheirAlpha) {
    const Dataset dataset = photographed([](int, const Camera& camera) { return photo_of(camera, true); });
    const Camera& held_out = dataset.photos[0].camera;
    EXPECT_GT(
        psnr(cpu_rendering(train(*queue, dataset, thorough).splats, held_out), cpu_rendering(true_scene(), held_out)),
        29);
}

TEST_F(TrainingOnTheCpu, FindsTheRatioOfTwoExposuresFromOnePlace) {
    Dataset dataset = photographed();
    std::vector<int> pairs;
    for (int i = 2; i + 1 < photo_count; i += 2) {
        if (i % 8 == 0) continue;  // it is held out, at the mean exposure
        dataset.photos[i + 1] = photo_of(dataset.photos[i].camera, false, 1.2f);
        dataset.photos[i] = photo_of(dataset.photos[i].camera, false, 0.8f);
        pairs.push_back(i);
    }
    TrainingOptions options = thorough;
    options.steps = 1000;
    const Trained trained = train(*queue, dataset, options);
    const auto gain_of = [&](std::size_t photo) {
        const Eigen::Matrix<float, 3, 4, Eigen::RowMajor> exposure(&trained.exposures[12 * photo]);
        return (exposure * Eigen::Vector4f(0.5f, 0.5f, 0.5f, 1)).mean();
    };
    for (const int i : pairs) EXPECT_NEAR(gain_of(i + 1) / gain_of(i), 1.5, 0.15) << i;
}

TEST_F(TrainingOnTheCpu, LearningExposuresHelpsWhenEachPhotoHasItsOwn) {
    const Dataset dataset = photographed([](int i, const Camera& camera) {
        return photo_of(camera, false, i % 8 == 0 ? 1 : 1 + 0.3f * std::sin(float(i * i)));
    });
    TrainingOptions options = thorough;
    options.steps = 1000;
    const double with_exposures = psnr_of(dataset, options);
    options.exposure = false;
    EXPECT_GT(with_exposures, psnr_of(dataset, options) + 2);
}

TEST(Trainer, RefusesWhatItCannotTrain) {
    const DeviceChoice cpu{.backend = Backend::cpu};
    EXPECT_THAT([&] { Trainer({}, {}, cpu); }, throws<InputError>("no photo to train on"));
    Dataset dataset = photographed();
    EXPECT_THAT([&] { Trainer(dataset, {.hold_out = 1}, cpu); }, throws<InputError>("hold-out must be"));
    EXPECT_THAT([&] { Trainer(dataset, {.splats = 20'000'000}, cpu); },
                throws<InputError>("a rank can have 16000000 splats"));
    dataset.photos[3].pixels.pop_back();
    EXPECT_THAT([&] { Trainer(dataset, {}, cpu); }, throws<InputError>("its photo has 1119 pixels"));
}

TEST(TrainingPlan, TheDefaultsGrowWithThePhotosWithinBounds) {
    const auto defaults = [](int photos, int side, const TrainingOptions& options = {}) {
        const splatting::TrainingPlan plan(std::vector(photos, camera_before(1, side, side)), options);
        return std::pair(plan.steps, plan.splats);
    };
    EXPECT_EQ(defaults(10, 1000), std::pair(7000, 80'000));
    EXPECT_EQ(defaults(100, 1000), std::pair(12'000, 800'000));
    EXPECT_EQ(defaults(200, 1000, {.hold_out = 2, .batch = 4}), std::pair(3000, 800'000));
    EXPECT_EQ(defaults(1000, 1000), std::pair(30'000, 1'000'000));
    EXPECT_EQ(defaults(1000, 40), std::pair(30'000, 100'000));
}

TEST(TrainingPlan, MemoryIsCheckedAndFallsWithTheRanks) {
    const std::vector<Camera> cameras(200, camera_before(1, 1600, 1200));
    const auto bytes = [&](int ranks) { return splatting::TrainingPlan(cameras, {}, ranks).device_bytes(ranks); };
    EXPECT_LT(bytes(1), 3e9);
    EXPECT_LT(bytes(2), bytes(1));
    EXPECT_LT(bytes(4), bytes(2));
    const DeviceInfo small{.name = "a small GPU", .memory_bytes = bytes(1) - 1};
    EXPECT_THAT([&] { splatting::TrainingPlan(cameras, {}).require_room(small, 1); },
                throws<InputError>("a small GPU has"));
}

}  // namespace
}  // namespace trine::test
