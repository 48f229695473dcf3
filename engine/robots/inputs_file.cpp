#include "engine/robots/inputs_file.h"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>

#include "engine/output/provenance.h"
#include "engine/robots/frames.h"
#include "engine/robots/robot_files.h"
#include "foundation/text/text_file.h"
#include "physics/timing.h"

namespace trine::engine {
namespace {

using hdf5::Shape;
using physics::step_at;

/// Whether an export may have this dataset or group although it is no input. Ignoring those lets an export be replayed.
bool is_recorded_result(const std::string& name) {
    constexpr std::array<std::string_view, 4> frame_datasets{"time", "step", "status", "cost"};
    const std::optional<Field> field = physics::find_field(name);
    return (field && !field_info(*field).writable()) || std::ranges::count(frame_datasets, name) > 0 ||
           std::ranges::count(image_kinds, name) > 0;
}

std::vector<std::string_view> input_names() {
    std::vector<std::string_view> names;
    for (const FieldInfo& field : data_fields) {
        if (field.writable()) names.push_back(field.name);
    }
    for (const FieldInfo& field : model_fields) names.push_back(field.name);
    return names;
}

template <class T>
std::vector<T> finite(std::vector<T> values, const std::string& name) {
    const auto bad = std::ranges::find_if(values, [](T x) { return !std::isfinite(x); });
    if (bad != values.end())
        throw make_error("/{} must be finite, and its element {} is {}", name, bad - values.begin(), *bad);
    return values;
}

class InputsReader {
public:
    InputsReader(const std::filesystem::path& path, const physics::Model& model)
        : file_(open_versioned(path, robot_format.version)), model_(model) {}

    Inputs read() {
        const std::vector<std::string> names = file_.children();
        for (const std::string& name : names) {
            if (is_recorded_result(name)) continue;
            if (std::ranges::count(input_names(), name) == 0)
                throw make_error("/{} is not an input; those are {}", name, fmt::join(input_names(), ", "));
            const std::optional<Field> field = physics::find_field(name);
            if (field == Field::ctrl) {
                inputs_.controls = read_controls(std::ranges::count(names, "time") > 0);
            } else if (field) {
                inputs_.fields[*field] = read_first_frame(field_info(*field));
            } else {
                inputs_.parameters[name] = read_first_frame(field_info(model_field_named(name)));
            }
        }
        if (inputs_.controls && std::ranges::count(names, "step") > 0) {
            inputs_.skips_steps = inputs_.controls->starts.back() >= std::ssize(inputs_.controls->starts);
        }
        inputs_.lacks_controls = !inputs_.controls && std::ranges::count(names, "step") > 0 && model_.ctrl.size() > 0;
        if (inputs_.worlds == 0) throw make_error("it has no inputs, such as /qpos or /ctrl");
        return std::move(inputs_);
    }

private:
    /// Checks a shape of [world, world_shape...] or [frame, world, world_shape...], and returns the number of frames.
    std::size_t check_shape(const std::string& name, const Shape& world_shape) {
        const Shape shape = file_.open_dataset(name).shape();
        const auto leading = std::ssize(shape) - std::ssize(world_shape);
        if (leading < 1 || leading > 2 ||
            !std::equal(world_shape.begin(), world_shape.end(), shape.begin() + leading)) {
            throw make_error("/{} has the shape {}, and this model needs [world, {}]", name, shape,
                             fmt::join(world_shape, ", "));
        }
        const std::size_t worlds = shape[leading - 1];
        if (shape[0] == 0 || worlds == 0 || worlds > INT_MAX)
            throw make_error("/{} has the shape {}, with no world to run", name, shape);
        if (inputs_.worlds != 0 && int(worlds) != inputs_.worlds) {
            throw make_error("/{} has {} worlds, and an earlier dataset has {}", name, worlds, inputs_.worlds);
        }
        inputs_.worlds = int(worlds);
        return leading == 2 ? shape[0] : 1;
    }

    std::vector<float> read_first_frame(const FieldInfo& field) {
        const std::string name(field.name);
        const std::vector<int> extents = physics::shape_of(field, model_);
        const Shape world_shape(extents.begin(), extents.end());
        const bool has_frames = check_shape(name, world_shape) > 1;
        const hdf5::Object dataset = file_.open_dataset(name);
        check_size(name, 1, world_shape);
        return finite(has_frames ? dataset.read_rows<float>(0, 1) : dataset.read<float>(), name);
    }

    /// HDF5 lets a small file declare a dataset of any size, so the size is checked before it is read.
    void check_size(const std::string& name, std::size_t rows, const Shape& world_shape) const {
        double values = double(rows) * inputs_.worlds;
        for (const std::size_t extent : world_shape) values *= double(std::max<std::size_t>(extent, 1));
        if (values > INT_MAX) throw make_error("/{} has {:.3g} values, and may have {}", name, values, INT_MAX);
    }

    /// Without /time, each row is one step. A first row always holds from the start.
    physics::ControlSchedule read_controls(bool timed) {
        const std::size_t rows = check_shape("ctrl", {model_.initial.ctrl.size()});
        check_size("ctrl", rows, {model_.initial.ctrl.size()});
        if (timed && file_.open_dataset("time").shape() != Shape{rows}) {
            throw make_error("/time has {} values, and /ctrl has {} rows",
                             fmt::join(file_.open_dataset("time").shape(), " x "), rows);
        }
        physics::ControlSchedule schedule{.starts = {0},
                                          .values = finite(file_.open_dataset("ctrl").read<float>(), "ctrl")};
        const std::vector<double>& times = inputs_.control_times =
            timed ? finite(file_.open_dataset("time").read<double>(), "time") : std::vector<double>();
        if (timed && step_at(times[0], model_.timestep) > 0)
            throw make_error("/time must start at 0, not {}", times[0]);
        for (std::size_t row = 1; row < rows; ++row) {
            if (timed && times[row] <= times[row - 1])
                throw make_error("/time must increase, and {} follows {}", times[row], times[row - 1]);
            schedule.starts.push_back(timed ? step_at(times[row], model_.timestep) : int(row));
        }
        return schedule;
    }

    hdf5::Object file_;
    const physics::Model& model_;
    Inputs inputs_;
};

}  // namespace

Inputs read_inputs(const std::filesystem::path& file, const physics::Model& model) {
    refuse_special_file(file, "an HDF5 file");
    try {
        return InputsReader(file, model).read();
    } catch (const Error& error) {
        throw input_error("cannot use {}: {}", file.string(), error.what());
    }
}

void write_inputs(const hdf5::Object& file, const Inputs& inputs, const Model& model) {
    const auto write = [&](const FieldInfo& field, Shape shape, const std::vector<float>& values) {
        shape.push_back(inputs.worlds);
        std::ranges::copy(model.shape(field), back_inserter(shape));
        file.create_dataset<float>(std::string(field.name), shape).write(values);
    };
    for (const auto& [field, values] : inputs.fields) write(field_info(field), {}, values);
    for (const auto& [name, values] : inputs.parameters) write(field_info(model_field_named(name)), {}, values);
    if (!inputs.controls) return;
    write(field_info(Field::ctrl), {inputs.controls->starts.size()}, inputs.controls->values);
    if (!inputs.control_times.empty())
        file.create_dataset<double>("time", {inputs.control_times.size()}).write(inputs.control_times);
}

}  // namespace trine::engine
