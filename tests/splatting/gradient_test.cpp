// Training's gradients, against finite differences of the definitions in float64.
#include <random>

#include "splatting/training/gradient_renderer.h"
#include "splatting/training/photo_loss.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

using kernel::vec4;

constexpr double gradient_tolerance = 2e-4;  // of the largest gradient of its kind

template <class T>
std::vector<T> uniform_values(std::size_t count, double least, double most, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) value = T(std::uniform_real_distribution(least, most)(random));
    return values;
}

std::vector<vec4> as_quads(const std::vector<float>& values) {
    std::vector<vec4> quads;
    for (std::size_t i = 0; i < values.size(); i += 4)
        quads.emplace_back(values[i], values[i + 1], values[i + 2], values[i + 3]);
    return quads;
}

float& component(std::vector<vec4>& quads, std::size_t i) { return reinterpret_cast<float*>(quads.data())[i]; }

/// The one-sided differences agree, unless one of them crosses a jump, such as alpha's at 1/255. That one is far
/// larger.
double finite_difference(float& x, const std::function<double()>& loss) {
    const float centre = x, step = 2e-6f * std::max(std::abs(x), 0.05f);
    const double at_centre = loss();
    std::array<double, 2> slopes{};
    for (const int side : {0, 1}) {
        x = side == 0 ? centre + step : centre - step;
        slopes[side] = (loss() - at_centre) / (double(x) - centre);
    }
    x = centre;
    return std::ranges::min(slopes, {}, [](double slope) { return std::abs(slope); });
}

/// Collects pairs of a gradient and its finite difference, by the kind of parameter.
class Agreement {
public:
    void add(const std::string& kind, double found, double wanted) {
        auto& [error, size] = kinds_[kind];
        error = std::isfinite(found) ? std::max(error, std::abs(found - wanted)) : INFINITY;
        size = std::max(size, std::abs(wanted));
    }

    void expect() const {
        for (const auto& [kind, of_kind] : kinds_)
            EXPECT_LT(measured(kind, of_kind.first / of_kind.second), gradient_tolerance) << kind;
    }

private:
    std::map<std::string, std::pair<double, double>> kinds_;
};

struct NamedParameter {
    const char* kind;
    float* value;
    std::size_t index;  // among the floats of parameters.h's layout
};

std::vector<NamedParameter> parameters_of(Splats& splats, int i) {
    std::vector<NamedParameter> all;
    const auto add = [&](const char* kind, float& value, int quad, int place) {
        all.push_back({kind, &value, 4 * std::size_t(kernel::quad_index(i, quad)) + place});
    };
    add("opacity", splats.opacities[i], kernel::MEAN_QUAD, 3);
    for (int k = 0; k < 4; ++k) add("rotation", splats.rotations[i].coeffs()[k], kernel::ROTATION_QUAD, k);
    for (int k = 0; k < 3; ++k) {
        add("mean", splats.means[i][k], kernel::MEAN_QUAD, k);
        add("scale", splats.scales[i][k], kernel::SCALE_QUAD, k);
        for (int n = 0; n < int(splats.coefficients()); ++n) {
            add("harmonic", splats.harmonics[i * splats.coefficients() + n][k],
                kernel::SH_QUAD + k * kernel::CHANNEL_QUADS + n / 4, n % 4);
        }
    }
    return all;
}

class Gradients : public LongKernelTest {
protected:
    /// Of a random linear function of the picture, for every parameter of every `stride`th splat.
    void expect_finite_differences(Splats given, const Camera& camera, int stride = 1) {
        std::vector<OracleSet> sets{{std::move(given)}};
        Splats& splats = sets[0].splats;
        const int count = int(splats.size());
        std::vector<vec4> quads(std::size_t(round_up(count, kernel::CHUNK)) * kernel::SPLAT_QUADS);
        for (int i = 0; i < count; ++i) {
            for (const NamedParameter& parameter : parameters_of(splats, i))
                component(quads, parameter.index) = *parameter.value;
        }
        const auto weights = uniform_values<float>(4 * std::size_t(camera.width) * camera.height, -0.5, 1, 1);
        const Buffer<vec4> parameters = queue->upload(quads), of_picture = queue->upload(as_quads(weights));
        const Buffer<vec4> of_splats(*device, quads.size());
        splatting::GradientRenderer(*queue).backward({parameters.ptr(), count, splats.degree, splats.antialiased},
                                                     camera, of_picture.ptr(), of_splats.ptr());
        quads = queue->download(of_splats);

        const auto loss = [&] {
            return std::inner_product(weights.begin(), weights.end(),
                                      draw_by_definition(sets, camera).exact_rgba.begin(), 0.0);
        };
        Agreement agreement;
        for (int i = 0; i < count; i += stride) {
            for (const auto& [kind, value, index] : parameters_of(splats, i))
                agreement.add(kind, component(quads, index), finite_difference(*value, loss));
        }
        agreement.expect();
    }

    static Splats splats_for(int count, int degree, bool antialiased, unsigned seed) {
        Splats splats = random_splats(count, degree, 0.5f, seed);
        splats.antialiased = antialiased;
        for (Eigen::Quaternionf& rotation : splats.rotations) rotation.coeffs() *= 1.7f;
        return splats;
    }

    static Camera oblique(float focal) {
        Camera camera = look_at({1.2f, -1.5f, -1.7f}, {0, 0, 0}, {.width = 37, .height = 26});
        camera.fx = focal, camera.fy = 0.9f * focal, camera.cx += 1.5f;
        return camera;
    }
};
ON_EVERY_BACKEND(Gradients);

TEST_P(Gradients, OfEveryParameterAtEveryDegree) {
    for (int degree = 0; degree <= Splats::highest_degree; ++degree) {
        SCOPED_TRACE(degree);
        expect_finite_differences(splats_for(6, degree, degree % 2 == 1, degree), oblique(35));
    }
}

TEST_P(Gradients, ThroughEveryLens) {
    for (const Camera& camera : with_each_lens(oblique(22)))
        expect_finite_differences(splats_for(8, 1, true, 4), camera);
}

TEST_P(Gradients, AtAFisheyesWidestAngles) {
    Camera camera = with_each_lens(oblique(7)).back();
    camera.position = {0.1f, 0, 0.2f};
    camera.near = 0.05f;
    Splats splats = splats_for(12, 0, true, 5);
    for (Eigen::Vector3f& mean : splats.means) mean = 2 * mean + 0.4f * camera.rotation.col(2);
    expect_finite_differences(splats, camera);
}

TEST_P(Gradients, BeyondTheGuardBandAndWhereAlphaIsClamped) {
    Splats splats = splats_for(3, 0, false, 6);
    splats.means = {{2.2f, 0.1f, 0}, {-0.2f, -1.8f, 0.2f}, {0, 0, 0.5f}};
    for (Eigen::Vector3f& scales : splats.scales) scales = {0.9f, 1.3f, 1.1f};
    splats.opacities = {0.7f, 0.6f, 0.9995f};
    expect_finite_differences(splats, camera_before(2.5f, 37, 26));
}

TEST_P(Gradients, InListsOfSeveralBatchesAndChunks) {
    Splats splats = splats_for(300, 0, true, 7);
    for (float& opacity : splats.opacities) opacity *= 0.3f;
    expect_finite_differences(splats, oblique(30), 37);
}

/// loss.h's definition, with every window summed directly.
struct LossDefinition {
    static constexpr int width = 43, height = 21, radius = 5;

    [[nodiscard]] Eigen::Array2d both(int x, int y, int channel) const {
        const std::size_t pixel = std::size_t(y) * width + x;
        if (photo[pixel] == Photo::ignored) return {0, 0};
        const Eigen::Vector4d c = Eigen::Vector4f(&rgba[4 * pixel]).cast<double>();
        const double alpha = (photo[pixel] >> 24) / 255.0, colour = (photo[pixel] >> 8 * channel & 255) / 255.0;
        return {c[channel] + Eigen::Vector4f(&exposure[4 * std::size_t(channel)]).cast<double>().dot(c) +
                    (1 - c.w()) * background[channel],
                alpha * colour + (1 - alpha) * background[channel]};
    }

    [[nodiscard]] double ssim(int x, int y, int channel) const {
        double total = 0, product = 0;
        Eigen::Array2d mean(0, 0), square(0, 0);
        for (int j = -radius; j <= radius; ++j) {
            for (int i = -radius; i <= radius; ++i) {
                const double weight = std::exp(-(i * i + j * j) / (2 * 1.5 * 1.5));
                const Eigen::Array2d values = both(x + i, y + j, channel);
                total += weight, mean += weight * values, square += weight * values.square(),
                    product += weight * values.prod();
            }
        }
        mean /= total;
        const double variances = (square / total - mean.square()).sum(), covariance = product / total - mean.prod();
        return (2 * mean.prod() + 1e-4) * (2 * covariance + 9e-4) / ((mean.square().sum() + 1e-4) * (variances + 9e-4));
    }

    /// The terms of the pixels in a box.
    [[nodiscard]] double sum(const Eigen::AlignedBox2i& box) const {
        const Eigen::AlignedBox2i windows(Eigen::Vector2i(radius, radius),
                                          Eigen::Vector2i(width - radius - 1, height - radius - 1));
        double loss = 0;
        for (int i = 0; i < 3 * width * height; ++i) {
            const Eigen::Vector2i at(i / 3 % width, i / 3 / width);
            if (!box.contains(at) || photo[i / 3] == Photo::ignored) continue;
            const Eigen::Array2d values = both(at.x(), at.y(), i % 3);
            loss += 0.8 * std::abs(values[0] - values[1]) +
                    (windows.contains(at) ? 0.2 * (1 - ssim(at.x(), at.y(), i % 3)) : 0);
        }
        return loss;
    }

    std::vector<float> rgba = uniform_values<float>(std::size_t(4) * width * height, 0.3, 0.7, 2),
                       exposure = uniform_values<float>(12, -0.1, 0.1, 3);
    std::vector<std::uint32_t> photo =
        uniform_values<std::uint32_t>(std::size_t(width) * height, 1 << 30, UINT32_MAX, 4);
    Eigen::Vector3f background{0.2f, 0.5f, 0.9f};
};

TEST_P(Gradients, OfTheLossByThePictureAndTheExposure) {
    constexpr int width = LossDefinition::width, height = LossDefinition::height;
    LossDefinition wanted;
    for (std::size_t pixel = 0; pixel < wanted.photo.size(); pixel += 11) wanted.photo[pixel] = Photo::ignored;
    splatting::PhotoLoss loss(*queue, Ranks::alone(), std::array{Camera()}, std::array{0}, 1, wanted.photo.size());
    queue->upload(loss.exposure_rows(), as_quads(wanted.exposure));
    const Buffer<vec4> rgba = queue->upload(as_quads(wanted.rgba)), gradient(*device, rgba.size());
    const Buffer<std::uint32_t> photo = queue->upload(wanted.photo);
    loss.differentiate({0, 0, width, height, rgba.ptr(), photo.ptr()}, wanted.background, gradient.ptr());
    std::vector<vec4> found = queue->download(gradient);
    const auto total = [totals = queue->download(loss.totals())](int which) {
        return double(totals[which]) / kernel::FIXED_POINT_ONE;
    };

    const auto whole = [&] { return wanted.sum({Eigen::Vector2i(0, 0), Eigen::Vector2i(width, height)}); };
    EXPECT_NEAR((0.8 * total(kernel::TOTAL_ABSOLUTE) + 0.2 * total(kernel::TOTAL_DISSIMILARITY)) / whole(), 1, 1e-5);
    Agreement agreement;
    for (int i = 0; i < 12; ++i)
        agreement.add("exposure", total(kernel::TOTAL_EXPOSURE + i), finite_difference(wanted.exposure[i], whole));
    for (int i = 0; i < std::ssize(wanted.rgba); i += 41) {
        const Eigen::Array2i at(i / 4 % width, i / 4 / width);
        const auto nearby = [&] {
            return wanted.sum(
                {Eigen::Vector2i(at - LossDefinition::radius), Eigen::Vector2i(at + LossDefinition::radius)});
        };
        agreement.add("picture", component(found, i), finite_difference(wanted.rgba[i], nearby));
    }
    agreement.expect();
}

}  // namespace
}  // namespace trine::test
