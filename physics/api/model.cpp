#include "physics/api/compiled_model.h"
#include "physics/layout.h"

namespace trine {

using detail::CompiledModel;

Model::Model(const std::filesystem::path& file, const UrdfOptions& urdf)
    : compiled_(std::make_shared<CompiledModel>(file, urdf)) {}

Model::Model(detail::ModelArrays arrays)
    : compiled_(std::make_shared<CompiledModel>(physics::translate(std::move(arrays)))) {}

detail::ModelArrays Model::arrays() const { return physics::with_version(compiled_->arrays); }

const std::string& Model::name() const { return compiled_->tables.name; }
double Model::timestep() const { return compiled_->tables.timestep; }

Model Model::with_timestep(double seconds) const {
    physics::ModelArrays arrays = compiled_->arrays;
    arrays.arrays.at("opt.timestep").values = {seconds};
    Model changed = *this;
    changed.compiled_ = std::make_shared<CompiledModel>(std::move(arrays));
    return changed;
}

int Model::size(Field field) const { return physics::element_count(field_info(field), compiled_->tables); }
std::vector<int> Model::shape(const FieldInfo& field) const { return physics::shape_of(field, compiled_->tables); }

const std::vector<std::string>& Model::labels(Field field) const {
    const FieldInfo& info = field_info(field);
    const auto* const names = info.columns == 1 ? physics::rows_of(info, compiled_->tables).names : nullptr;
    if (names == nullptr) throw input_error("only vectors such as qpos and ctrl have labels, and not {}", info.name);
    return *names;
}

int Model::default_max_contacts() const {
    return physics::default_max_contacts(compiled_->tables, kernel::MODE_MUJOCO);
}

State Model::initial_state() const { return full_state_of(compiled_->tables.initial, compiled_->tables); }

State Model::keyframe(std::string_view name) const {
    return full_state_of(compiled_->tables.keyframe(name), compiled_->tables);
}

}  // namespace trine
