#include "engine/robots/controls_file.h"

#include <fmt/ranges.h>

#include "engine/robots/controls_checks.h"
#include "physics/task/csv_reader.h"
#include "physics/timing.h"

namespace trine::engine {
namespace {

using physics::CsvReader, physics::step_at;

constexpr int time_column = -1;

/// For each column, its actuator or time_column.
std::vector<int> match_columns(const CsvReader& csv, const std::vector<std::string>& actuators) {
    std::vector<int> targets;
    for (const std::string& name : csv.header()) {
        const auto actuator = std::ranges::find(actuators, name);
        if (name != "time" && actuator == actuators.end()) {
            throw csv.error(fmt::format("there is no actuator '{}'; the model has {}", name,
                                        actuators.empty() ? "none" : fmt::format("{}", fmt::join(actuators, ", "))));
        }
        targets.push_back(name == "time" ? time_column : int(actuator - actuators.begin()));
    }
    return targets;
}

}  // namespace

ControlsFile read_controls(const std::filesystem::path& file, const physics::Model& model,
                           const std::vector<float>& resting, int steps) {
    CsvReader csv(file, "controls", model.ctrl.names);
    const std::vector<std::string>& header = csv.header();
    const std::vector<int> targets = match_columns(csv, model.ctrl.names);

    ControlsFile result{.schedule = {.starts = {0}, .values = resting}};
    for (const std::string& name : model.ctrl.names) {
        if (std::ranges::count(header, name) == 0) result.absent.push_back(name);
    }

    std::optional<double> previous;
    std::vector<float> controls = resting, given;
    while (csv.next_row()) {
        double time = 0;
        given.resize(given.size() + resting.size());
        for (std::size_t column = 0; column < header.size(); ++column) {
            const double value = csv.number(column);
            if (targets[column] == time_column) {
                time = value;
            } else {
                std::span(given).last(resting.size())[targets[column]] = controls[targets[column]] = float(value);
            }
        }
        previous ? csv.require_later(time, *previous) : require_first_row_applies(file, time, steps, model.timestep);
        previous = time;
        result.schedule.starts.push_back(step_at(time, model.timestep));
        result.schedule.values.insert(result.schedule.values.end(), controls.begin(), controls.end());
    }
    if (!previous) throw input_error("{} has a header and no rows of controls", file.string());
    result.warning = clamping_warning(file, given, model);
    result.text = csv.text();
    return result;
}

}  // namespace trine::engine
