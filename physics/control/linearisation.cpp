#include "physics/control/linearisation.h"

TRINE_DECLARE_KERNEL(differences, DifferenceArgs)

namespace trine::physics {
namespace {

using namespace kernel;

/// Each copy has a world's whole workspace, so a GPU has at most this many, and the CPU fewer.
int most_copies(const DeviceInfo& device) {
    return device.backend == Backend::cpu || device.software ? 1 << 12 : 1 << 16;
}

/// A planner needs the short steps only to stay within a light body's contacts.
int copies_per_column(const Model& model, bool plans) { return plans && model.shapes.empty() ? 2 : 4; }

WorldOptions options_of_copies(const Worlds& worlds, int copies) {
    WorldOptions options = worlds.options();
    options.count = copies * worlds.count();
    options.outputs.clear();
    options.teams_per_world = 1;
    options.shows_nan = false;
    return options;
}

/// Each step must change the next velocities by far more than their rounding, and yet seldom cross a change of contact
/// or of friction. So an actuator's input takes the step that changes them as much as a velocity's own step does.
std::vector<float> step_factors_of(const Model& model) {
    constexpr float for_velocities = 20, least_for_inputs = 1, most_for_inputs = 1e4f;
    const int nv = model.qvel.size(), size = tangent_size(model);
    std::vector<float> factors(size + model.ctrl.size(), for_velocities);
    std::fill_n(factors.begin(), nv, 1);
    for (int a = 0; a < size_of(model.actuators); ++a) {
        const Actuator& actuator = model.actuators[a];
        const float response =
            float(model.timestep) * std::abs(actuator.gain.x) * model.values(ModelField::actuator_acc0)[a];
        if (response == 0 || actuator.controller != NONE || actuator.gain_muscle != NONE) continue;
        const int input = actuator.activation != NONE ? 2 * nv + actuator.activation : size + actuator.control;
        factors[input] = std::clamp(for_velocities / response, least_for_inputs, most_for_inputs);
    }
    return factors;
}

SteppedArrays stepped_arrays(const DataArrays& data) {
#define STEPPED_FIELD(name, ...) data.name,
    return {TRINE_STATE_FIELDS(STEPPED_FIELD) data.time, data.solver_state, data.cache, data.status, data.clocks};
#undef STEPPED_FIELD
}

}  // namespace

Linearisation::Linearisation(Worlds& worlds, const Model& model, DeviceCost* cost)
    : worlds_(worlds),
      cost_(cost),
      columns_(tangent_size(model) + model.ctrl.size() + int(cost != nullptr)),
      copies_per_column_(copies_per_column(model, cost != nullptr)),
      columns_per_launch_(std::max(
          std::min(most_copies(worlds.queue().device().info()) / copies_per_column_ / worlds.count(), columns_), 1)),
      copies_(model, worlds.queue(), options_of_copies(worlds, copies_per_column_ * columns_per_launch_)),
      step_factors_(worlds.queue().upload(step_factors_of(model))) {
    if (cost != nullptr) costs_.emplace(cost->rows(), copies_);
}

void Linearisation::copy_model_fields() {
    const DeviceFields& fields = worlds_.model().fields();
    for (std::size_t i = 0; i < model_fields.size(); ++i) {
        const auto field = ModelField(i);
        if (!worlds_.model().host().changed_fields[i]) continue;
        const std::vector<float> values = fields.read(field);
        const int repeats = fields.copies(field) > 1 ? copies_.count() / worlds_.count() : 1;
        const Vector repeated = Vector::Map(values.data(), std::ssize(values)).replicate(repeats, 1);
        copies_.write(field, {repeated.data(), std::size_t(repeated.size())});
    }
    copies_.step(0);  // updates the tables
}

void Linearisation::step_copies(int count) {
    StepArgs args = copies_.arguments();
    args.steps = args.outputs.rollout_steps = 1;
    args.pushed = worlds_.arguments().pushed;
    if (costs_) {
        args.outputs.last_steps = 1;
        cost_->add_to(copies_, args);
        costs_->add_to(args.outputs);
    }
    copies_.launch("step perturbed worlds", args, count);
}

void Linearisation::differentiate(const Jacobians& jacobians, float eps) {
    copy_model_fields();
    DifferenceArgs args{.model = copies_.arguments().model,
                        .sizes = copies_.arguments().data.sizes,
                        .worlds = stepped_arrays(worlds_.arguments().data),
                        .copies = stepped_arrays(copies_.arguments().data),
                        .step_factors = step_factors_.ptr(),
                        .errors = costs_ ? costs_->errors.ptr() : Ptr<float>(),
                        .a = jacobians.a,
                        .b = jacobians.b,
                        .error_jacobians = jacobians.errors,
                        .world_count = worlds_.count(),
                        .error_count = costs_ ? size_of(cost_->rows().elements) : 0,
                        .copies_per_column = copies_per_column_,
                        .has_remainders = int(worlds_.options().solver.mode == MODE_MUJOCO),
                        .eps = eps};
    for (; args.first_column < columns_; args.first_column += columns_per_launch_) {
        const int columns =
            std::min(columns_per_launch_, columns_ - args.first_column) * worlds_.count();  // of all worlds
        args.stage = STAGE_PERTURB;
        worlds_.queue().run("perturb worlds", differences, {copies_per_column_ * columns}, args);
        step_copies(copies_per_column_ * columns);
        args.stage = STAGE_DIVIDE;
        worlds_.queue().run("divide differences", differences, {columns}, args);
    }
}

}  // namespace trine::physics
