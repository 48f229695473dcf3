#include "tests/splatting/trained_files.h"

#include <zlib.h>

#include <fstream>
#include <random>

namespace trine::test {
namespace {

using splatting::Tensor;

template <class T>
std::string bytes(std::size_t number) {
    const T value = T(number);
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

constexpr auto two_bytes = bytes<std::uint16_t>, four_bytes = bytes<std::uint32_t>;

std::vector<std::size_t> strides_of(const Tensor& tensor, bool transposed) {
    std::vector<std::size_t> strides(tensor.shape.size());
    for (std::size_t k = 0, stride = 1; k < strides.size(); ++k) {
        const std::size_t axis = transposed ? k : strides.size() - 1 - k;
        strides[axis] = std::exchange(stride, stride * tensor.shape[axis]);
    }
    return strides;
}

}  // namespace

std::string zip_of(const std::map<std::string, std::string>& files) {
    std::string body, directory;
    for (const auto& [name, data] : files) {
        const std::size_t sum = crc32(0, reinterpret_cast<const Bytef*>(data.data()), data.size());
        const std::string common = two_bytes(20) + std::string(8, 0) + four_bytes(sum) + four_bytes(data.size()) +
                                   four_bytes(data.size()) + two_bytes(name.size()) + two_bytes(0);
        directory +=
            fmt::format("PK\1\2{}{}{}{}{}", two_bytes(20), common, std::string(10, 0), four_bytes(body.size()), name);
        body += fmt::format("PK\3\4{}{}{}", common, name, data);
    }
    return fmt::format("{0}{1}PK\5\6{2}{3}{3}{4}{5}{6}", body, directory, four_bytes(0), two_bytes(files.size()),
                       four_bytes(directory.size()), four_bytes(body.size()), two_bytes(0));
}

Columns raw_columns(const Splats& splats) {
    Columns columns;
    const std::size_t rest = splats.coefficients() - 1;
    const auto fill = [&](const std::string& name, const auto& value_of) {
        std::vector<float>& column = columns[name];
        for (std::size_t i = 0; i < splats.size(); ++i) column.push_back(value_of(i));
    };
    fill("opacity", [&](std::size_t i) { return -std::log(1 / std::clamp(splats.opacities[i], 1e-4f, 0.9999f) - 1); });
    for (int k = 0; k < 4; ++k) {
        fill(fmt::format("rot_{}", k),
             [&](std::size_t i) { return float(1 + i % 3) * splats.rotations[i].coeffs()[(k + 3) % 4]; });
    }
    for (int k = 0; k < 3; ++k) {
        fill(std::string(1, "xyz"[k]), [&](std::size_t i) { return splats.means[i][k]; });
        fill(fmt::format("scale_{}", k), [&](std::size_t i) { return std::log(std::max(splats.scales[i][k], 1e-9f)); });
        for (std::size_t n = 0; n <= rest; ++n) {
            fill(n == 0 ? fmt::format("f_dc_{}", k) : fmt::format("f_rest_{}", k * rest + n - 1),
                 [&](std::size_t i) { return splats.harmonics[i * (rest + 1) + n][k]; });
        }
    }
    return columns;
}

std::string ply_of(const Columns& columns, const std::string& comment) {
    const std::size_t count = columns.begin()->second.size();
    std::string file =
        fmt::format("ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\n", comment, count);
    for (const auto& [name, values] : columns) file += fmt::format("property float {}\n", name);
    file += "end_header\n";
    for (std::size_t i = 0; i < count; ++i) {
        for (const auto& [name, values] : columns)
            file.append(reinterpret_cast<const char*>(&values[i]), sizeof(float));
    }
    return file;
}

std::string pickle_of(const Tensors& tensors, bool transposed) {
    const auto text = [](const std::string& words) { return fmt::format("X{}{}", four_bytes(words.size()), words); };
    const auto tuple = [](const std::vector<std::size_t>& numbers) {
        std::string items;
        for (const std::size_t number : numbers) items += fmt::format("J{}", four_bytes(number));
        return fmt::format("({}t", items);
    };
    std::string pickle = "\x80\2ccollections\nOrderedDict\nq\1)R(";
    for (const auto& [name, tensor] : tensors) {
        pickle += fmt::format(
            "{0}ctorch._utils\n_rebuild_tensor_v2\n(({1}ctorch\nFloatStorage\n{0}{2}J{3}tQK\1{4}{5}\x89h\1)RtR",
            text(name), text("storage"), text("cuda:0"), four_bytes(tensor.values.size() + 1), tuple(tensor.shape),
            tuple(strides_of(tensor, transposed)));
    }
    return pickle + "u.";
}

// Each tensor begins one float into its storage.
std::string checkpoint_of(const Tensors& tensors, const std::string& pickle, bool transposed) {
    std::map<std::string, std::string> files{{"archive/data.pkl", pickle}};
    for (const auto& [name, tensor] : tensors) {
        const std::vector<std::size_t> own = strides_of(tensor, false), stored = strides_of(tensor, transposed);
        std::vector<float> storage(tensor.values.size() + 1);
        for (std::size_t i = 0; i < tensor.values.size(); ++i) {
            std::size_t at = 1;
            for (std::size_t axis = 0; axis < own.size(); ++axis)
                at += i / own[axis] % tensor.shape[axis] * stored[axis];
            storage[at] = tensor.values[i];
        }
        files["archive/data/" + name].assign(reinterpret_cast<const char*>(storage.data()),
                                             storage.size() * sizeof(float));
    }
    return zip_of(files);
}

Tensors random_network(const NetworkShape& shape, float reach) {
    Tensors tensors{{"deformation_net.grid.aabb", {{2, 3}, {0.9f, 0.9f, 0.9f, -1.1f, -1.1f, -1.1f}}}};
    std::mt19937 random;
    const auto add = [&](const std::string& name, const std::vector<std::size_t>& sizes, float low, float high) {
        Tensor& tensor = tensors["deformation_net." + name] = {sizes};
        tensor.values.resize(strides_of(tensor, false)[0] * sizes[0]);
        for (float& value : tensor.values) value = std::uniform_real_distribution(low, high)(random);
    };
    const auto add_layer = [&](const std::string& name, std::size_t outputs, std::size_t inputs, float gain) {
        const float most = gain * std::sqrt(6 / float(inputs));
        add(name + ".weight", {outputs, inputs}, -most, most);
        add(name + ".bias", {outputs}, -most, most);
    };
    for (std::size_t level = 0; level < shape.levels; ++level) {
        const auto cells = [&](int axis) { return shape.cells[axis] << (axis < 3 ? level : 0); };
        for (int a = 0, plane = 0; a < 4; ++a) {
            for (int b = a + 1; b < 4; ++b) {
                add(fmt::format("grid.grids.{}.{}", level, plane++), {1, shape.features, cells(b), cells(a)}, 0.5f,
                    1.5f);
            }
        }
    }
    for (int k = 0; k < shape.depth; ++k) {
        add_layer(fmt::format("feature_out.{}", 2 * k), shape.width,
                  k == 0 ? shape.levels * shape.features : shape.width, 1);
    }
    for (const auto& [head, outputs] :
         {std::pair("pos", 3), {"scales", 3}, {"rotations", 4}, {"opacity", 1}, {"shs", 48}}) {
        add_layer(fmt::format("{}_deform.1", head), shape.width, shape.width, 1);
        add_layer(fmt::format("{}_deform.3", head), outputs, shape.width, reach);
    }
    return tensors;
}

void write_model(const std::filesystem::path& folder, const std::string& checkpoint, const Columns& cloud,
                 const std::string& settings) {
    const std::filesystem::path iteration = folder / "point_cloud" / "iteration_14000";
    std::filesystem::create_directories(iteration);
    std::ofstream(folder / "cfg_args") << settings;
    std::ofstream(iteration / "deformation.pth") << checkpoint;
    std::ofstream(iteration / "point_cloud.ply") << ply_of(cloud);
}

}  // namespace trine::test
