#include "engine/input/inputs_file.h"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>
#include <set>

#include "foundation/text/text_file.h"
#include "engine/output/provenance.h"
#include "physics/timing.h"

namespace trine::engine {
namespace {

using hdf5::Shape;
using physics::step_at;

struct StateArray {
    Field field;
    Shape shape;
};

std::map<std::string, StateArray> state_arrays(const physics::Model& model) {
    const physics::Keyframe& state = model.initial;
    const std::size_t mocaps = state.mocap_pos.size() / 3;
    return {{"qpos", {Field::qpos, {state.qpos.size()}}},
            {"qvel", {Field::qvel, {state.qvel.size()}}},
            {"act", {Field::act, {state.act.size()}}},
            {"mocap_pos", {Field::mocap_pos, {mocaps, 3}}},
            {"mocap_quat", {Field::mocap_quat, {mocaps, 4}}},
            {"qfrc_applied", {Field::qfrc_applied, {state.qvel.size()}}},
            {"xfrc_applied", {Field::xfrc_applied, {model.bodies.size(), 6}}}};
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
        : file_(open_stamped(path, robot_files.version)), model_(model) {}

    Inputs read() {
        // So that an exported run can be played again.
        const std::set<std::string> ignored{"time",     "step", "status", "sensordata", "xpos",        "xquat",
                                            "contacts", "cost", "rgb",    "depth",      "segmentation"};
        const auto states = state_arrays(model_);
        const auto parameters = physics::parameter_shapes(model_);
        const std::vector<std::string> names = file_.children();
        for (const std::string& name : names) {
            if (name == "ctrl") {
                inputs_.controls = read_controls(std::ranges::count(names, "time") > 0);
            } else if (states.contains(name)) {
                inputs_.fields[states.at(name).field] = read_first_frame(name, states.at(name).shape);
            } else if (parameters.contains(name)) {
                inputs_.parameters[name] = read_first_frame(name, parameters.at(name));
            } else if (!ignored.contains(name)) {
                std::vector<std::string> known{"ctrl", "time"};
                for (const auto& state : states) known.push_back(state.first);
                for (const auto& parameter : parameters) known.push_back(parameter.first);
                throw make_error("/{} is not an input; those are {}", name, fmt::join(known, ", "));
            }
        }
        if (inputs_.controls && std::ranges::count(names, "step") > 0) {
            inputs_.skips_steps = inputs_.controls->starts.back() >= std::ssize(inputs_.controls->starts);
        }
        if (inputs_.worlds == 0) throw make_error("it has no inputs, such as /qpos or /ctrl");
        return std::move(inputs_);
    }

private:
    /// Checks a shape of [world, each...] or [frame, world, each...], and returns the number of frames.
    std::size_t check_shape(const std::string& name, const Shape& each) {
        const Shape shape = file_.open_dataset(name).shape();
        const auto leading = std::ssize(shape) - std::ssize(each);
        if (leading < 1 || leading > 2 || !std::equal(each.begin(), each.end(), shape.begin() + leading)) {
            throw make_error("/{} has the shape {}, and this model needs [world, {}]", name, shape,
                             fmt::join(each, ", "));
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

    std::vector<float> read_first_frame(const std::string& name, const Shape& each) {
        const bool has_frames = check_shape(name, each) > 1;
        const hdf5::Object dataset = file_.open_dataset(name);
        require_room(name, 1, each);
        return finite(has_frames ? dataset.read_rows<float>(0, 1) : dataset.read<float>(), name);
    }

    /// A small file can promise any shape, and fill it with zeros.
    void require_room(const std::string& name, std::size_t rows, const Shape& each) const {
        double values = double(rows) * inputs_.worlds;
        for (const std::size_t extent : each) values *= double(std::max<std::size_t>(extent, 1));
        if (values > INT_MAX) throw make_error("/{} has {:.3g} values, and may have {}", name, values, INT_MAX);
    }

    /// Without /time, each row is one step. A first row always holds from the start.
    physics::ControlSchedule read_controls(bool timed) {
        const std::size_t rows = check_shape("ctrl", {model_.initial.ctrl.size()});
        require_room("ctrl", rows, {model_.initial.ctrl.size()});
        if (timed && file_.open_dataset("time").shape() != Shape{rows}) {
            throw make_error("/time has {} values, and /ctrl has {} rows",
                             fmt::join(file_.open_dataset("time").shape(), " x "), rows);
        }
        physics::ControlSchedule schedule{.starts = {0},
                                          .values = finite(file_.open_dataset("ctrl").read<float>(), "ctrl")};
        const std::vector<double> times =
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

}  // namespace trine::engine
