// Inputs files and checkpoints. HDF5 parses their bytes, so what varies here is what we parse: their datasets.
#include <numeric>
#include <sstream>

#include "engine/output/global_heap.h"
#include "engine/output/provenance.h"
#include "engine/robots/inputs_file.h"
#include "engine/robots/model_file.h"
#include "engine/run/checkpoints.h"
#include "physics/api/compiled_model.h"
#include "tests/fuzz/target.h"

namespace trine::fuzz {
namespace {

constexpr std::size_t max_values = 4096;

/// The values repeat to fill it. A larger one is left unwritten, as a small file can promise any shape.
template <class T>
void add_dataset(const hdf5::Object& file, const std::string& name, const hdf5::Shape& shape,
                 const std::vector<double>& values) {
    const hdf5::Object dataset = file.create_dataset<T>(name, shape);
    const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies{});
    if (shape.empty() || values.empty() || count > max_values) return;
    std::vector<double> all(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = values[i % values.size()];
    dataset.write(all);
    dataset.set_number("crc32", engine::Checksum().add(dataset.read<T>()).value());
}

/// From a line such as "qpos f 3 2 : 0.5 1", with the name, the type, the shape and some values.
void add_line(const hdf5::Object& file, const std::string& line) {
    constexpr std::size_t max_dimensions = 4, longest_honest = 32;
    std::istringstream words(line);
    std::string name, type;
    words >> name >> type;
    hdf5::Shape shape;
    for (std::size_t extent = 0; words >> extent;) {
        // Between the two, an inputs file is within its rights to need gigabytes.
        if (shape.size() < max_dimensions && (extent <= longest_honest || extent > INT_MAX)) shape.push_back(extent);
    }
    words.clear();
    words.ignore();
    std::vector<double> values;
    for (std::string word; words >> word;) values.push_back(std::strtod(word.c_str(), nullptr));

    if (type == "attribute") return file.set_numbers(name.c_str(), values);
    if (type == "text") return file.set_attribute(name.c_str(), line.substr(line.find(':') + 1));
    if (type == "b") return add_dataset<std::uint8_t>(file, name, shape, values);
    if (type == "i") return add_dataset<std::int32_t>(file, name, shape, values);
    if (type == "l") return add_dataset<std::int64_t>(file, name, shape, values);
    if (type == "f") return add_dataset<float>(file, name, shape, values);
    add_dataset<double>(file, name, shape, values);
}

std::filesystem::path write_datasets(const std::string& text) {
    std::filesystem::path path = write("a.h5", "");
    const hdf5::Object file = hdf5::Object::create_file(path);
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        try {
            add_line(file, line);
        } catch (const Error&) {
            continue;  // HDF5 has no such thing
        }
    }
    return path;
}

void read_inputs(const Parts& parts) {
    static const Model model(write("cartpole.xml", asset("control/cartpole.xml")));
    const engine::Inputs inputs =
        engine::read_inputs(write_datasets(parts[0]), detail::CompiledModel::of(model).tables);
    for (const auto& [field, values] : inputs.fields)
        require(values.size() == std::size_t(inputs.worlds) * model.size(field), "each world has its state");
    if (!inputs.controls) return;
    require(std::ranges::is_sorted(inputs.controls->starts), "controls are in the order of their steps");
    require(inputs.controls->values.size() == inputs.controls->starts.size() * inputs.worlds * model.size(Field::ctrl),
            "each world has its controls");
}

std::vector<Parts> inputs_seeds() {
    return {{"format_version attribute : 1\nqpos f 2 3 2 : 0.5 1\nctrl d 2 3 1 : 1\ntime d 2 : 0 0.5\nstep l 2 : 0 9"},
            {"qvel i 2 2 : 1\nctrl f 2 1 : 0.25\nqfrc_applied b 2 2 : 3\ngravity d 2 3 : 0 0 -9.8"}};
}

/// As far as its arrays, which are then trusted as those of an .mjb file are.
void read_model_copy(const Parts& parts) {
    const std::filesystem::path path = write_datasets(parts[0]);
    engine::reading(path, [&] { return engine::read_model_arrays(hdf5::Object::open_file(path)); });
}

std::vector<Parts> model_copy_seeds() {
    return {{R"(model text :{"name":"a","mujoco_version":3012000,"enums":{"mjGEOM_BOX":6},"names":{"body":["world"]},)"
             R"("quantities":["qpos0"],"arrays":{"nq":{"columns":1,"values":[2]},"qpos0":{"columns":1}}})"
             "\ntex_data b 3 : 1\nqpos0 f 2 1 : 0.5"}};
}

/// Into a state with an array of each kind that an Archive takes.
void read_checkpoint(const Parts& parts) {
    static const std::unique_ptr<Queue> queue = open_queue({.backend = Backend::cpu, .threads = 1});
    std::int64_t step = 0;
    std::vector<std::array<float, 3>> list;
    Buffer<float> whole(queue->device(), 3), share(queue->device(), 4);
    engine::RankState state(*queue, Ranks::alone(), [&](Archive& archive) {
        archive.serialise("step", step);
        archive.serialise_as<float>("list", list);
        archive.serialise("whole", whole);
        archive.within("worlds", [&] {
            archive.among_ranks(4, {{0, 1}, {2, 1}}, [&] { archive.serialise("share", share); });
        });
    });
    engine::restore_checkpoint_part(state, write_datasets(parts[0]));
}

std::vector<Parts> checkpoint_seeds() {
    return {
        {"run text :{}\nstep attribute : 7\nformat_version attribute : 1\nstep l 1 : 7\nlist f 6 : 1 2\nwhole f 3 : "
         "0.5\n"
         "worlds/share f 8 : 1 2 3"}};
}

/// A reference, and then a file whose collection it may point to.
void read_heap(const Parts& parts) {
    hdf5::HeapReference reference{};
    parts[0].copy(reinterpret_cast<char*>(&reference), sizeof reference);
    std::istringstream file(parts[0]);
    hdf5::is_intact(file, reference);
}

std::vector<Parts> heap_seeds() {
    constexpr std::array<std::uint64_t, 9> words{3 | 16UL << 32,
                                                 1UL << 32,  // the reference: length 3, collection at 16, index 1
                                                 0x1'4c4f'4347,
                                                 56,  // the collection: "GCOL", version 1, and its size
                                                 1,
                                                 3,
                                                 0x63'6261,  // object 1, of 3 bytes: "abc"
                                                 0,
                                                 16};  // the free space
    return {{std::string(reinterpret_cast<const char*>(words.data()), sizeof words)}};
}

}  // namespace

Targets dataset_targets() {
    return {{"inputs", {{read_inputs, inputs_seeds}}},
            {"checkpoint", {{read_checkpoint, checkpoint_seeds}}},
            {"global-heap", {{read_heap, heap_seeds}}},
            {"model-copy", {{read_model_copy, model_copy_seeds}}}};
}

}  // namespace trine::fuzz
