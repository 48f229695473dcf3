#include "physics/api/compiled_model.h"

namespace trine {

using detail::CompiledModel;

Model::Model(const std::filesystem::path& file) : compiled_(std::make_shared<CompiledModel>(file)) {}

Model::Model(detail::ModelArrays arrays)
    : compiled_(std::make_shared<CompiledModel>(physics::translate(std::move(arrays)))) {}

const std::string& Model::name() const { return compiled_->tables.name; }
double Model::timestep() const { return compiled_->tables.timestep; }

Model Model::with_timestep(double seconds) const {
    physics::ModelArrays arrays = compiled_->arrays;
    arrays.arrays.at("opt.timestep").values = {seconds};
    Model changed = *this;
    changed.compiled_ = std::make_shared<CompiledModel>(std::move(arrays));
    return changed;
}

int Model::size(Field field) const {
    const physics::Model& tables = compiled_->tables;
    switch (field) {
        case Field::time: return 1;
        case Field::mocap_pos: return physics::size_of(tables.initial.mocap_pos);
        case Field::mocap_quat: return physics::size_of(tables.initial.mocap_quat);
        case Field::qfrc_applied: return tables.qvel.size();
        case Field::xfrc_applied: return 6 * physics::size_of(tables.bodies);
        case Field::xpos: return 3 * physics::size_of(tables.bodies);
        case Field::xquat: return 4 * physics::size_of(tables.bodies);
        case Field::contacts: throw InputError("the room for contacts is not the model's; ask Worlds::size");
        default: return physics::size_of(labels(field));
    }
}

const std::vector<std::string>& Model::labels(Field field) const {
    const physics::Model& tables = compiled_->tables;
    switch (field) {
        case Field::qpos: return tables.qpos.names;
        case Field::qvel: return tables.qvel.names;
        case Field::act: return tables.act.names;
        case Field::ctrl: return tables.ctrl.names;
        case Field::sensordata: return tables.sensordata.names;
        default: throw InputError("only qpos, qvel, act, ctrl and sensordata have labels");
    }
}

State Model::initial_state() const { return whole_state(compiled_->tables, compiled_->tables.initial); }

State Model::keyframe(std::string_view name) const {
    return whole_state(compiled_->tables, compiled_->tables.keyframe(name));
}

}  // namespace trine
