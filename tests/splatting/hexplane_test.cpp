// 4D-GS against its authors' own class, and against its equations in float64.
#include "splatting/generators/hexplane.h"

#include <fstream>
#include <random>

#include "tests/splatting/samples.h"
#include "tests/splatting/trained_files.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"

TRINE_DECLARE_KERNEL(test_raw_deformation, DeformArgs)

namespace trine::test {
namespace {

namespace fs = std::filesystem;
using Eigen::VectorXd;
using ::testing::HasSubstr;

constexpr double network_tolerance = 1e-5;
const NetworkShape tiny{{3, 2, 4, 5}, 1, 4, 8};
const std::string all_heads = "Namespace(no_do=False, no_dshs=False)";

class Definition {
public:
    Definition(const Tensors& tensors, const NetworkShape& shape) : tensors_(tensors), shape_(shape) {}

    /// All five heads, end to end.
    [[nodiscard]] VectorXd change(const Eigen::Vector3d& mean, double time) const {
        const std::vector<float>& box = at("grid.aabb").values;
        Eigen::Vector4d p(0, 0, 0, time);
        for (int k = 0; k < 3; ++k) p[k] = 2 * (mean[k] - box[k]) / (box[3 + k] - box[k]) - 1;
        VectorXd x = VectorXd::Ones(Eigen::Index(shape_.levels * shape_.features));
        for (std::size_t i = 0; i < shape_.levels * shape_.features; ++i) {
            for (int a = 0, plane = 0; a < 4; ++a) {
                for (int b = a + 1; b < 4; ++b) {
                    x[int(i)] *= sample(at(fmt::format("grid.grids.{}.{}", i / shape_.features, plane++)),
                                        i % shape_.features, p[a], p[b]);
                }
            }
        }
        for (int k = 0; k < shape_.depth; ++k) x = layer(fmt::format("feature_out.{}", 2 * k), x).cwiseMax(0);
        const auto head = [&](const std::string& name) {
            return layer(name + "_deform.3", layer(name + "_deform.1", x).cwiseMax(0));
        };
        return (VectorXd(59) << head("pos"), head("scales"), head("rotations"), head("opacity"), head("shs"))
            .finished();
    }

private:
    [[nodiscard]] const splatting::Tensor& at(const std::string& name) const {
        return tensors_.at("deformation_net." + name);
    }

    /// Bilinear interpolation, as a sum of tent functions over all cells.
    static double sample(const splatting::Tensor& plane, std::size_t feature, double a, double b) {
        const auto tent = [](double p, std::size_t cell, std::size_t cells) {
            return std::max(0.0, 1 - std::abs((std::clamp(p, -1.0, 1.0) + 1) / 2 * double(cells - 1) - double(cell)));
        };
        const std::size_t rows = plane.shape[2], columns = plane.shape[3];
        double sum = 0;
        for (std::size_t i = 0; i < rows * columns; ++i) {
            sum +=
                tent(a, i % columns, columns) * tent(b, i / columns, rows) * plane.values[feature * rows * columns + i];
        }
        return sum;
    }

    [[nodiscard]] VectorXd layer(const std::string& name, const VectorXd& x) const {
        const std::vector<float>&weight = at(name + ".weight").values, &bias = at(name + ".bias").values;
        VectorXd y = Eigen::VectorXf::Map(bias.data(), std::ssize(bias)).cast<double>();
        for (int i = 0; i < std::ssize(weight); ++i) y[i / x.size()] += weight[i] * x[i % x.size()];
        return y;
    }

    const Tensors& tensors_;
    NetworkShape shape_;
};

/// In the order of the network's outputs.
VectorXd raw_of(const Columns& cloud, const Splats& splats, std::size_t i) {
    VectorXd raw(11 + 3 * splats.coefficients());
    int k = 0;
    for (const char* name :
         {"x", "y", "z", "scale_0", "scale_1", "scale_2", "rot_0", "rot_1", "rot_2", "rot_3", "opacity"})
        raw[k++] = cloud.at(name)[i];
    raw.tail(raw.size() - k) =
        Eigen::VectorXf::Map(splats.harmonics[i * splats.coefficients()].data(), raw.size() - k).cast<double>();
    return raw;
}

void activate(const VectorXd& raw, Splats& splats, std::size_t i) {
    splats.means[i] = raw.head<3>().cast<float>();
    splats.scales[i] = raw.segment<3>(3).array().exp().cast<float>();
    splats.rotations[i] = Eigen::Quaterniond(raw[6], raw[7], raw[8], raw[9]).normalized().cast<float>();
    splats.opacities[i] = float(1 / (1 + std::exp(-raw[10])));
    Eigen::VectorXf::Map(splats.harmonics[i * splats.coefficients()].data(), raw.size() - 11) =
        raw.tail(raw.size() - 11).cast<float>();
}

class Hexplane : public LongKernelTest {
protected:
    std::vector<float> raw_values(const fs::path& checkpoint, double time) {
        GeneratorFile file;
        const splatting::Hexplane model = splatting::load_hexplane(checkpoint, file);
        const splatting::DeviceHexplane network(*queue, model);
        const Buffer<kernel::vec4> raw(queue->device(), model.canonical.size());
        queue->run("raw deformation", kernel::test_raw_deformation, network.grid(), network.args(time, {raw.ptr()}));
        std::vector<float> values;
        for (const kernel::vec4& value : queue->download(raw)) values.push_back(value.x);
        return values;
    }

    SplatFolder folder;
};
ON_EVERY_BACKEND(Hexplane);

TEST_P(Hexplane, MatchesTheAuthorsClass) {
    const fs::path data = outside_data("splatting");
    REQUIRE_FILE(data / "dynamic");
    for (const char* name : {"cfg_args", "deformation.pth"}) folder.write(name, contents_of(data / "dynamic" / name));
    folder.write("point_cloud.ply", contents_of(data / "formats/small.ply"));

    std::ifstream expected(data / "dynamic/expected.csv");
    std::string line;
    std::getline(expected, line);
    double worst = 0;
    int rows = 0;
    for (; std::getline(expected, line); ++rows) {
        std::ranges::replace(line, ',', ' ');
        std::istringstream row(line);
        double time = 0, value = 0;
        std::size_t splat = 0;
        row >> time >> splat;
        const std::vector<float> raw = raw_values(folder.path / "deformation.pth", time);
        for (const int k : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 58}) {
            ASSERT_TRUE(row >> value);
            ASSERT_NEAR(raw.at(59 * splat + k), value, network_tolerance) << line << ", value " << k;
            worst = std::max(worst, std::abs(raw[59 * splat + k] - value));
        }
    }
    measured("error", worst);
    EXPECT_EQ(rows, 36);
}

TEST_P(Hexplane, NetworksOfAnyShapeMatchTheEquations) {
    int degree = 3;
    for (const NetworkShape& shape :
         {NetworkShape{{4, 3, 5, 6}, 2, 32, 64}, {{3, 1, 2, 7}, 3, 5, 19, 3}, {{2, 3, 2, 4}, 2, 16, 128, 2}}) {
        const Tensors tensors = random_network(shape, 0.05f);
        const Splats splats = random_splats(75, degree--, 0.2f);
        const Columns cloud = raw_columns(splats);
        const bool transposed = shape.depth == 3;
        write_model(folder.path, checkpoint_of(tensors, pickle_of(tensors, transposed), transposed), cloud, all_heads);
        for (const double time : {0.0, 0.37, 1.0}) {
            const std::vector<float> ours =
                raw_values(folder.path / "point_cloud/iteration_14000/deformation.pth", time);
            for (std::size_t i = 0; i < splats.size(); ++i) {
                VectorXd raw = raw_of(cloud, splats, i);
                raw += Definition(tensors, shape).change(raw.head<3>(), time).head(raw.size());
                for (int k = 0; k < raw.size(); ++k)
                    ASSERT_NEAR(ours.at(i * raw.size() + k), raw[k], network_tolerance) << shape.width << " " << k;
            }
        }
    }
}

TEST_P(Hexplane, ThePictureHasTheHeadsThatWereTrained) {
    const Tensors tensors = random_network(tiny, 0.2f);
    const Splats rest = random_splats(400, 2, 0.2f);
    const Columns cloud = raw_columns(rest);
    const Camera camera = camera_before(3, 64, 48);
    const std::map<std::string, std::pair<int, int>> used_outputs{
        {all_heads, {0, 38}}, {"Namespace(source_path='a, no_ds=True (b', x={'no_dr': True}, no_dx=1)", {3, 7}}};
    for (const auto& [settings, used] : used_outputs) {
        write_model(folder.path, checkpoint_of(tensors, pickle_of(tensors)), cloud, settings);
        Renderer renderer({.backend = GetParam()});
        renderer.add(load_generator(folder.path).generator);
        for (const double time : {0.8, 0.1}) {
            Splats moved = rest;
            for (std::size_t i = 0; i < rest.size(); ++i) {
                VectorXd raw = raw_of(cloud, rest, i);
                raw.segment(used.first, used.second) +=
                    Definition(tensors, tiny).change(raw.head<3>(), time).segment(used.first, used.second);
                activate(raw, moved, i);
            }
            renderer.render(camera, {.time = time});
            EXPECT_GT(psnr(renderer.read(Layer::rgba), draw_by_definition({{moved}}, camera).rgba), 65) << settings;
        }
    }
}

class HexplaneFiles : public ::testing::Test {
protected:
    std::string refusal(const std::string& checkpoint, const std::string& settings = all_heads) {
        write_model(folder.path, checkpoint, cloud, settings);
        try {
            return load_generator(folder.path).format;
        } catch (const InputError& error) {
            return error.what();
        }
    }

    SplatFolder folder;
    Tensors tensors = random_network(tiny, 0.1f);
    std::string pickle = pickle_of(tensors);
    Columns cloud = raw_columns(random_splats(5, 0, 0.1f));
};

TEST_F(HexplaneFiles, UnknownGlobalsAreRefusedByName) {
    const auto with = [&](const std::string& old, const std::string& other) {
        return refusal(checkpoint_of(tensors, replaced(pickle, old, other)));
    };
    EXPECT_EQ(with("u.", "u."), "4D-GS");
    EXPECT_THAT(with("collections\nOrderedDict", "builtins\nprint"),
                HasSubstr("deformation.pth: its pickle names the global 'builtins.print'"));
    EXPECT_THAT(with("FloatStorage", "HalfStorage"), HasSubstr("'torch.HalfStorage'"));
    EXPECT_THAT(with("ccollections\nOrderedDict\n", "\x8c\5scene\x8c\3Net\x93"), HasSubstr("'scene.Net'"));
    EXPECT_THAT(with(")R(", ")\x81("), HasSubstr("opcode 0x81"));
}

TEST_F(HexplaneFiles, WhatIsWrongIsNamed) {
    const std::string good = checkpoint_of(tensors, pickle);
    for (const char* option : {"apply_rotation", "static_mlp", "empty_voxel", "no_grid"}) {
        EXPECT_THAT(refusal(good, fmt::format("Namespace({}=True)", option)),
                    HasSubstr(fmt::format("cfg_args: it was trained with {}", option)));
    }
    EXPECT_THAT(refusal(good, "Namespace(grid_pe=2)"), HasSubstr("grid_pe"));
    EXPECT_THAT(refusal(good, "Namespace(no_dx='maybe')"), HasSubstr("no_dx should be True or False"));
    EXPECT_THAT(refusal(good, "Namespace(no_dx=True"), HasSubstr("cut short"));
    EXPECT_THAT(refusal(good.substr(0, good.size() / 2)), HasSubstr("cut short"));
    EXPECT_THAT(refusal(pickle), HasSubstr("PyTorch 1.6 or newer"));

    tensors.at("deformation_net.pos_deform.3.bias").values[1] = NAN;
    EXPECT_THAT(refusal(checkpoint_of(tensors, pickle)), HasSubstr("pos_deform.3.bias has a value that is not finite"));
    tensors.at("deformation_net.pos_deform.3.bias") = {{2}, {0, 0}};
    EXPECT_THAT(refusal(checkpoint_of(tensors, pickle)), HasSubstr("pos_deform.3.bias reaches beyond its storage"));
    EXPECT_THAT(refusal(checkpoint_of(tensors, pickle_of(tensors))),
                HasSubstr("has the shape [2], where [3] is needed"));
    tensors.erase("deformation_net.grid.grids.0.4");
    EXPECT_THAT(refusal(checkpoint_of(tensors, pickle_of(tensors))),
                HasSubstr("no tensor deformation_net.grid.grids.0.4"));
    fs::remove(folder.path / "cfg_args");
    EXPECT_THAT([&] { load_generator(folder.path); }, throws<InputError>("there is no cfg_args"));
}

TEST_F(HexplaneFiles, TheLastIterationIsTaken) {
    write_model(folder.path, checkpoint_of(tensors, pickle), cloud, "Namespace(white_background=True)");
    for (const char* other : {"iteration_3000", "coarse_iteration_20000"}) {
        fs::create_directory(folder.path / "point_cloud" / other);
        folder.write(fmt::format("point_cloud/{}/deformation.pth", other), "unfinished");
    }
    for (const char* inside : {"", "point_cloud/iteration_14000", "point_cloud/iteration_14000/deformation.pth"})
        EXPECT_EQ(load_generator(folder.path / inside).background, Eigen::Vector3f::Ones()) << inside;
    EXPECT_THAT([&] { load_splats(folder.path); }, throws<InputError>("holds a 4D-GS model"));
}

TEST_F(HexplaneFiles, ADamagedPickleIsReadOrRefused) {
    std::mt19937 random;
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
        std::string damaged = pickle.substr(0, trial % 4 == 0 ? 1 + random() % pickle.size() : pickle.size());
        damaged[random() % damaged.size()] = trial % 2 == 0 ? char(random()) : pickle[random() % pickle.size()];
        if (refusal(checkpoint_of(tensors, damaged)) != "4D-GS") {
            ++refused;
            continue;
        }
        EXPECT_EQ(snapshot(load_generator(folder.path).generator, 0.5, {}, {.backend = Backend::cpu}).size(), 5);
    }
    EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace trine::test
