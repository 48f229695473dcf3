// The model fields of worlds: changing them, and recomputing what follows from them.
#include "physics/worlds.h"

TRINE_DECLARE_KERNEL(set_constants, StepArgs)
TRINE_DECLARE_KERNEL(update_tables, StepArgs)

namespace trine::physics {
namespace {

#define CONSTANT_FIELD(name, ...) ModelField::name,
constexpr std::array constant_fields{TRINE_CONSTANT_FIELDS(CONSTANT_FIELD) ModelField::eq_data};
#undef CONSTANT_FIELD

}  // namespace

void Worlds::vary(ModelField field) {
    model_.fields().vary(field);
    note_change(field);
}

void Worlds::write(ModelField field, std::span<const float> values) {
    const bool is_shared = std::ssize(values) == model_.fields().size(field);
    check_values(field, values, model_.host(), is_shared ? 1 : count());
    if (!is_shared) model_.fields().vary(field);
    model_.fields().write(field, values);
    note_change(field);
}

void* Worlds::address(ModelField field) {
    model_.fields().expose(field);
    note_change(field);
    return model_.fields().address(field);
}

void Worlds::use_memory(ModelField field, void* address, int copies) {
    if (copies != 1 && copies != count())
        throw input_error("{} must have 1 or {} copies, and has {}", field_info(field).name, count(), copies);
    const bool only_moves = model_.fields().is_exposed(field) && model_.fields().copies(field) == copies;
    model_.fields().use_memory(field, address, copies);
    if (!only_moves) return note_change(field);
    args_.fields = model_.fields().view();
}

// The constants are varied now, and not at the first set_const, which would move them from under a recorded step.
void Worlds::note_change(ModelField field) {
    model_.note_change(field);
    if (model_.fields().copies(field) > 1) vary_constants();
    adopt_model();
}

void Worlds::vary_constants() {
    DeviceFields& fields = model_.fields();
    for (const ModelField field : constant_fields) {
        if (fields.copies(field) == count() || fields.is_exposed(field)) continue;
        fields.vary(field);
        model_.note_change(field);
    }
}

void Worlds::update_tables() {
    const std::optional<kernel::Updates> updates = model_.take_updates();
    if (!updates) return;
    kernel::StepArgs args = beside_step(args_);
    args.updates = *updates;
    queue_.run("update tables", kernel::update_tables, {count()}, args);
}

void Worlds::set_const() {
    const DeviceFields& fields = model_.fields();
    bool differs = false;
    for (std::size_t i = 0; i < model_fields.size(); ++i) differs = differs || fields.copies(ModelField(i)) > 1;
    if (differs) vary_constants();
    adopt_model();
    update_tables();

    kernel::StepArgs args = beside_step(args_, constants_layout_);
    args.updates = model_.constants();
    args.pushed = 0;
    queue_.run("set constants", kernel::set_constants, {differs ? count() : 1}, args);
    for (const ModelField field : constant_fields) model_.note_change(field);
    update_tables();
}

}  // namespace trine::physics
