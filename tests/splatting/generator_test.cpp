// The generators' contract, and Spacetime Gaussians, 6DGS and sequences against their equations in float64.
#include <Eigen/Eigenvalues>
#include <random>

#include "tests/splatting/samples.h"
#include "tests/splatting/trained_files.h"
#include "tests/support/backends.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

using Eigen::Vector3d, Eigen::Vector3f;
using ::testing::ElementsAre, ::testing::HasSubstr;

constexpr double precise_sh_c0 = 0.28209479177, half_precision = 1e-3;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

std::span<const float> floats_of(const std::vector<Vector3f>& vectors) {
    return {vectors[0].data(), 3 * vectors.size()};
}

std::vector<float> wxyz_of(const Splats& splats, float length) {
    std::vector<float> values;
    for (const Eigen::Quaternionf& q : splats.rotations)
        values.insert(values.end(), {length * q.w(), length * q.x(), length * q.y(), length * q.z()});
    return values;
}

/// Adds columns of random numbers, and reads rows in doubles.
struct Table {
    void add(const std::string& name, float low, float high) {
        std::vector<float>& column = columns[name];
        column.resize(columns.at("x").size());
        for (float& value : column) value = std::uniform_real_distribution(low, high)(random);
    }

    void add(const std::string& prefix, int count, float low, float high) {
        for (int k = 0; k < count; ++k) add(prefix + std::to_string(k), low, high);
    }

    [[nodiscard]] double at(const std::string& name, std::size_t i) const { return columns.at(name)[i]; }

    [[nodiscard]] Eigen::VectorXd at(const std::string& prefix, int count, std::size_t i) const {
        return Eigen::VectorXd::NullaryExpr(count, [&](Eigen::Index k) { return at(prefix + std::to_string(k), i); });
    }

    Columns columns;
    std::mt19937 random;
};

class Generators : public LongKernelTest {
protected:
    void SetUp() override {
        LongKernelTest::SetUp();
        if (!IsSkipped() && !HasFailure()) made.emplace(DeviceChoice{.backend = GetParam()});
    }

    Renderer& renderer() { return made.value(); }

    double against(const std::vector<OracleSet>& sets, double time = 0) {
        renderer().render(camera, {.time = time});
        return measured("psnr", psnr(renderer().read(Layer::rgba), draw_by_definition(sets, camera).rgba));
    }

    /// Means are stored as floats, and the rest in halves.
    static void expect_close(const Splats& ours, const Splats& wanted) {
        ASSERT_EQ(ours.size(), wanted.size());
        for (std::size_t i = 0; i < ours.size(); ++i) {
            ASSERT_NEAR(ours.opacities[i], wanted.opacities[i], ours.opacities[i] > 0 ? half_precision : 1 / 510.0)
                << i;
            if (ours.opacities[i] == 0) continue;
            ASSERT_LE((ours.means[i] - wanted.means[i]).norm(), 1e-5) << i;
            ASSERT_TRUE(covariance_of(ours, i).isApprox(covariance_of(wanted, i), half_precision)) << i;
            ASSERT_LE((ours.harmonics[i] - wanted.harmonics[i]).norm(), 4 * half_precision) << i;
        }
    }

    std::optional<Renderer> made;
    Camera camera = camera_before(3, 72, 48);
    SplatFolder folder;
};
ON_EVERY_BACKEND(Generators);

TEST_P(Generators, EachArrayChangesAloneAndTheRestStay) {
    Splats shown = random_splats(700, 2, 0.2f);
    const Splats next = random_splats(700, 2, 0.2f, 1);
    SplatTarget& target = renderer().splats(renderer().add(shown));
    const auto change = [&](auto member, const SplatUpdate& update) {
        target.update(update);
        shown.*member = next.*member;
        return against({{shown}});
    };
    EXPECT_GT(change(&Splats::means, {.means = floats_of(next.means)}), same_picture);
    EXPECT_GT(change(&Splats::harmonics, {.harmonics = floats_of(next.harmonics)}), same_picture);
    EXPECT_GT(change(&Splats::scales, {.scales = floats_of(next.scales)}), same_picture);
    EXPECT_GT(change(&Splats::rotations, {.rotations = wxyz_of(next, -7)}), same_picture);
    EXPECT_GT(change(&Splats::opacities, {.opacities = next.opacities}), same_picture);
}

TEST_P(Generators, TheirNumberAndDegreeMayChangeBesideAStillSet) {
    const auto at = [](double time) { return random_splats(int(time), int(time) % 4, 0.2f, unsigned(time)); };
    const Splats still = random_splats(300, 1, 0.2f);
    renderer().add([&](double time, const Camera& /*camera*/, SplatTarget& target) {
        const Splats s = at(time);
        if (time == 0) return target.fill(s);
        target.update({floats_of(s.means), floats_of(s.scales), wxyz_of(s, 1), s.opacities, floats_of(s.harmonics)});
    });
    renderer().add(still);
    for (const double time : {10, 1203, 0, 257, 2})
        EXPECT_GT(against({{at(time)}, {still}}, time), same_picture) << time;
}

TEST_P(Generators, ASplatThatIsNotFiniteIsNotDrawn) {
    Splats splats = random_splats(40, 0, 0.4f);
    SplatTarget& target = renderer().splats(renderer().add(splats));
    Splats broken = splats;
    broken.means[0].y() = broken.scales[1].x() = broken.opacities[2] = NAN;
    broken.scales[3].z() = INFINITY;
    broken.rotations[4].coeffs().setZero();
    target.update({floats_of(broken.means), floats_of(broken.scales), wxyz_of(broken, 1), broken.opacities});
    std::fill_n(splats.opacities.begin(), 5, 0.0f);
    EXPECT_GT(against({{splats}}), same_picture);
}

TEST_P(Generators, ABadValueIsForgottenAndAnInvalidSplatStaysHidden) {
    Splats splats = random_splats(40, 0, 0.4f), broken = splats;
    broken.scales[0].x() = NAN;
    SplatTarget& target = renderer().splats(renderer().add(broken));
    std::ranges::fill(broken.means, Vector3f::Constant(NAN));
    target.update({.means = floats_of(broken.means)});
    EXPECT_GT(against({}), same_picture);
    target.update({.opacities = std::vector<float>(40)});
    target.update({.means = floats_of(splats.means), .opacities = splats.opacities});
    splats.opacities[0] = 0;
    EXPECT_GT(against({{splats}}), same_picture);
}

TEST_P(Generators, AWrongUpdateOrAThrowLosesNothing) {
    const Splats splats = random_splats(50, 1, 0.3f);
    const std::vector<float> few(12);
    renderer().add([&](double time, const Camera& /*camera*/, SplatTarget& target) {
        if (target.size() == 0) target.fill(splats);
        if (time == 1) target.update({.scales = floats_of(splats.means), .opacities = few});
        if (time == 2) target.update({few, few, few, few, few});
    });
    EXPECT_THAT([&] { against({}, 1); }, throws<InputError>("opacities must have 1 floats for each of the 50 splats"));
    EXPECT_THAT([&] { against({}, 2); }, throws<InputError>("harmonics must have 3, 12, 27 or 48"));
    EXPECT_THAT([&] { against({}, NAN); }, throws<InputError>("time must be finite"));
    EXPECT_GT(against({{splats}}), same_picture);
}

TEST_P(Generators, SpacetimeGaussiansFollowTheirEquations) {
    const Splats rest = random_splats(900, 0, 0.2f);
    Table table{raw_columns(rest)};
    table.add("trbf_center", 0, 1);
    table.add("trbf_scale", -3, 0.5f);
    table.add("motion_", 9, -1, 1);
    table.add("omega_", 4, -1, 1);
    table.add("f_dc_", 3, 0, 1);
    const SplatGenerator generator = load_generator(folder.write("a.ply", ply_of(table.columns))).generator;
    renderer().add(generator);
    for (const double time : {0.3, 1.0, 0.0}) {
        Splats moved = rest;
        for (std::size_t i = 0; i < rest.size(); ++i) {
            const double d = time - table.at("trbf_center", i), x = d / std::exp(table.at("trbf_scale", i));
            const Eigen::Vector4d q = table.at("rot_", 4, i) + d * table.at("omega_", 4, i);
            moved.means[i] += (table.at("motion_", 9, i).reshaped(3, 3) * Vector3d(d, d * d, d * d * d)).cast<float>();
            moved.rotations[i] = Eigen::Quaterniond(q[0], q[1], q[2], q[3]).normalized().cast<float>();
            moved.opacities[i] = float(sigmoid(table.at("opacity", i)) * std::exp(-x * x));
            moved.harmonics[i] = ((table.at("f_dc_", 3, i).array() - 0.5) / precise_sh_c0).cast<float>();
        }
        expect_close(snapshot(generator, time, {}, {.backend = GetParam()}), moved);
        EXPECT_GT(against({{moved}}, time), same_picture);
    }
    table.add("f_t_", 3, 0, 1);
    EXPECT_THAT([&] { load_generator(folder.write("a.ply", ply_of(table.columns))); },
                throws<InputError>("a.ply: holds the full model"));
}

/// Of degree 1, by the conditional Gaussian's textbook formulas.
Splats sliced(const Table& table, const Splats& rest, const Vector3d& eye) {
    Splats splats = rest;
    splats.degree = 0;
    splats.harmonics.resize(rest.size());
    for (std::size_t i = 0; i < rest.size(); ++i) {
        Eigen::MatrixXd factor = table.at("l_diag_", 6, i).array().exp().matrix().asDiagonal();
        for (int row = 1, k = 0; row < 6; ++row) {
            for (int column = 0; column < row; ++column)
                factor(row, column) = 2 * sigmoid(table.at(fmt::format("l_offdiag_{}", k++), i)) - 1;
        }
        const Eigen::MatrixXd whole = factor * factor.transpose();
        const Eigen::Matrix3d a = whole.topLeftCorner(3, 3), b = whole.topRightCorner(3, 3),
                              d = whole.bottomRightCorner(3, 3);
        const Vector3d way = (rest.means[i].cast<double>() - eye).normalized(),
                       x = way - table.at("mu_d_", 3, i).normalized();
        const double lambda =
            table.columns.contains("lambda_opa_logit") ? sigmoid(table.at("lambda_opa_logit", i)) : 0.35;
        const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> shape(a - b * d.inverse() * b.transpose());
        splats.means[i] += (b * d.inverse() * x).cast<float>();
        splats.scales[i] = shape.eigenvalues().cwiseSqrt().cast<float>();
        splats.rotations[i] =
            Eigen::Quaterniond(shape.eigenvectors() * shape.eigenvectors().determinant()).cast<float>();
        splats.opacities[i] = float(sigmoid(table.at("opacity", i)) * std::exp(-lambda * x.dot(d.inverse() * x)));

        const Eigen::Vector4d basis(precise_sh_c0, -0.4886025119 * way.y(), 0.4886025119 * way.z(),
                                    -0.4886025119 * way.x());
        const Vector3d sum = Eigen::Matrix<float, 3, 4>::Map(rest.harmonics[4 * i].data()).cast<double>() * basis;
        splats.harmonics[i] = ((sum.unaryExpr(&sigmoid).array() - 0.5) / precise_sh_c0).cast<float>();
    }
    return splats;
}

TEST_P(Generators, SlicesOf6dgsFollowTheirEquationsInTheSetsOwnFrame) {
    const Splats rest = random_splats(600, 1, 0.2f);
    Table table{raw_columns(rest)};
    std::erase_if(table.columns, [](const auto& column) {
        return column.first.starts_with("rot") || column.first.starts_with("scale");
    });
    table.add("l_diag_", 6, -0.7f, 0.5f);
    table.add("l_diag_", 3, -5, -2);
    table.add("l_offdiag_", 15, -1, 1);
    table.add("l_offdiag_", 3, -0.1f, 0.1f);
    table.add("mu_d_", 3, -2, 2);
    const Placement placement{{0.2f, 0, -0.3f}, Eigen::Quaternionf(Eigen::AngleAxisf(2, Vector3f(1, 2, 2) / 3)), 1.3f};
    const Vector3f eye = placement.rotation.inverse() * (camera.position - placement.position) / placement.scale;

    const SplatGenerator usual = load_generator(folder.write("a.ply", ply_of(table.columns))).generator;
    expect_close(snapshot(usual, 0, camera, {.backend = GetParam()}),
                 sliced(table, rest, camera.position.cast<double>()));
    table.add("lambda_opa_logit", -3, 1);
    renderer().add(
        load_generator(folder.write("a.ply", ply_of(table.columns, "6dgs_color_activation sigmoid"))).generator,
        placement);
    EXPECT_GT(against({{sliced(table, rest, eye.cast<double>()), placement}}), same_picture);
    folder.write("a.ply", ply_of(table.columns, "6dgs_color_activation tanh"));
    EXPECT_THAT([&] { load_generator(folder.path / "a.ply"); }, throws<InputError>("activation is 'tanh'"));
}

TEST_P(Generators, ASequencePlaysInTheOrderOfItsNumbers) {
    const std::array frames{random_splats(300, 1, 0.2f), random_splats(900, 0, 0.2f, 1), random_splats(20, 3, 0.4f, 2)};
    for (int k = 0; k < 3; ++k) save_splats(frames[k], folder.path / fmt::format("take2_{}.ply", 9 + k));
    folder.write("._take2_9.ply", "a twin from macOS");
    folder.write("._take2_10.ply", "another");
    const GeneratorFile file = load_generator(folder.path);
    EXPECT_EQ(file.frames, 3);
    renderer().add(file.generator);
    for (const auto& [time, frame] : {std::pair(0.2, 0), {0.3, 1}, {7.0, 2}, {0.0, 0}, {0.7, 1}})
        EXPECT_GT(against({{frames[frame]}}, time), same_picture) << time;
    renderer().render(camera, {.time = 0.5, .budget = {.fraction = 0.1}});
    EXPECT_GT(psnr(renderer().read(Layer::rgba), draw_by_definition({{frames[1]}}, camera).rgba), same_picture)
        << "it is drawn whole";
    EXPECT_EQ(renderer().fraction(), 1);

    folder.write("take2_13.ply", "ply\n");
    const GeneratorFile longer = load_generator(folder.path);
    EXPECT_THAT(longer.notes, ElementsAre(HasSubstr("uneven, as from take2_11.ply to take2_13.ply")));
    EXPECT_THAT([&] { snapshot(longer.generator, 1, {}, {.backend = GetParam()}); },
                throws<InputError>("take2_13.ply"));
    for (const char* name : {"b1.ply", "b2.ply"}) folder.write(name, "");
    EXPECT_THAT([&] { load_generator(folder.path); }, throws<InputError>("more than one sequence"));
}

}  // namespace
}  // namespace trine::test
