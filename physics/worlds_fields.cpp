// The data fields of worlds: their memory, reading and writing them, and requesting outputs.
#include "foundation/assert.h"
#include "physics/worlds.h"

namespace trine::physics {
namespace {

static_assert(sizeof(kernel::ContactReport) == field_info(Field::contacts).columns * sizeof(float));

/// Points the kernel's arguments at a field's memory, which has `size` elements for each world.
void bind_field(kernel::DataArrays& data, Field field, void* address, int size) {
#define BIND_FIELD(name, type, ...)                \
    case Field::name:                              \
        data.name = {static_cast<type*>(address)}; \
        data.sizes.name = size;                    \
        return;
    switch (field) { TRINE_DATA_FIELDS(BIND_FIELD) }
#undef BIND_FIELD
}

}  // namespace

void* Worlds::address_of(Field field) const {
    if (void* const foreign = foreign_outputs_.at(std::size_t(field))) return foreign;
    return std::visit([](const auto& typed) -> void* { return typed.ptr().at; }, fields_[std::size_t(field)]);
}

void Worlds::allocate_data(const Model& model) {
    kernel::DataArrays& data = args_.data;
    for (const Field field : all_fields) {
        field_sizes_[std::size_t(field)] = element_count(field_info(field), model, options_.max_contacts);
        if (field_info(field).role == Role::output) continue;
        allocate(field);
        bind_field(data, field, address_of(field), size(field));
    }
    for (const Field output : options_.outputs) allocate(output);

    data.sizes.solver_state = reset_buffer_.solver_state_size();
    data.sizes.cache = reset_buffer_.max_contacts();
    data.solver_state = (solver_state_ = per_world<float>(data.sizes.solver_state)).ptr();
    data.cache = (cache_ = per_world<kernel::CachedContact>(data.sizes.cache)).ptr();
    data.status = (status_ = per_world<kernel::WorldStatus>(1)).ptr();
    data.clocks = (clocks_ = per_world<kernel::Clock>(1)).ptr();
    reset_mask_ = per_world<int>(1);
    queue_.zero(status_);
    queue_.zero(cache_);
}

void Worlds::allocate(Field field) {
    if (is_allocated(field)) return;
    if (field == Field::qacc_smooth && !kernel::needs_qacc_smooth(options_.solver.mode))
        throw InputError("the contact mode anchored does not compute qacc_smooth");
    FieldBuffer& buffer = fields_.at(std::size_t(field));
    buffer = field_info(field).type == ElementType::int32 ? FieldBuffer(per_world<int>(size(field)))
                                                          : FieldBuffer(per_world<float>(size(field)));
    std::visit([this](auto& typed) { queue_.zero(typed); }, buffer);
    allocated_.push_back(field);
}

void Worlds::add_output(Field field, kernel::StepArgs& args) {
    TRINE_ASSERT(field_info(field).role == Role::output);
    allocate(field);
    bind_field(args.data, field, address_of(field), size(field));

    const Stage stage = field_info(field).stage;
    if (size(field) == 0) return;
    kernel::OutputRequest& outputs = args.outputs;
    outputs.body_poses |= int(stage == Stage::body_poses);
    outputs.sensors |= int(stage == Stage::sensors);
    outputs.contact_list |= int(stage == Stage::contact_list);
    if (stage != Stage::body_poses && stage != Stage::sensors && outputs.snapshot == 0) {
        outputs.snapshot = 1;
        outputs.snapshots = beside_step(args_, args_.arena).spread.arena_quads;
        outputs.snapshot_stride = side_arena_size_;
        outputs.snapshot_contacts = snapshot_contacts_;
    }
    outputs.needs_dynamics |= int(needs_dynamics(stage));
    outputs.needs_accelerations |= int(stage == Stage::sensors && senses_accelerations_);
}

void Worlds::request(Field field) {
    if (is_allocated(field)) return;
    kernel::StepArgs args = args_;
    add_output(field, args);
    for (const Field other : std::vector(allocated_)) {  // the list's fields must have the same rows
        if (field_info(field).stage == Stage::contact_list && field_info(other).stage == Stage::contact_list)
            add_output(other, args);
    }
    evaluate("first output", args);
}

void Worlds::find_poses(Buffer<float>& xpos, Buffer<float>& xquat) {
    TRINE_ASSERT(xpos.size() >= std::size_t(count()) * size(Field::xpos));
    TRINE_ASSERT(xquat.size() >= std::size_t(count()) * size(Field::xquat));
    kernel::StepArgs args = args_;
    bind_field(args.data, Field::xpos, xpos.ptr().at, size(Field::xpos));
    bind_field(args.data, Field::xquat, xquat.ptr().at, size(Field::xquat));
    args.outputs.body_poses = 1;
    evaluate("find poses", args);
}

Worlds::FieldBuffer& Worlds::requested_buffer(Field field) {
    if (foreign_outputs_.at(std::size_t(field)) != nullptr)
        throw input_error("{} is in the caller's own memory", field_info(field).name);
    request(field);
    return fields_.at(std::size_t(field));
}

Worlds::FieldBuffer& Worlds::buffer_to_write(Field field) {
    TRINE_ASSERT(field_info(field).writable());
    if (is_applied_force(field)) args_.pushed = 1;
    return requested_buffer(field);
}

void* Worlds::address(Field field) {
    field_info(field).writable() ? buffer_to_write(field) : requested_buffer(field);
    return address_of(field);
}

void Worlds::use_memory(Field output, void* address) {
    TRINE_ASSERT(field_info(output).role == Role::output);
    allocate(output);
    foreign_outputs_.at(std::size_t(output)) = address;
}

std::vector<float> Worlds::read(Field field) {
    std::vector<float> values(std::size_t(count()) * size(field));
    read(field, values);
    return values;
}

void Worlds::read(Field field, std::span<float> values, std::size_t first) {
    if (field_info(field).type == ElementType::float32) return queue_.download(values, buffer(field), first);
    std::vector<int> ints(values.size());
    queue_.download(ints, buffer<int>(field), first);
    std::ranges::copy(ints, values.begin());
}

void Worlds::write(Field field, std::span<const float> values) {
    const std::size_t total = std::size_t(count()) * size(field);
    if (values.size() != total) {
        throw input_error("{} worlds take {} values, and {} were given", count(), total, values.size());
    }
    buffer_to_write(field);
    upload(field, values);
}

void Worlds::upload(Field field, std::span<const float> values) {
    FieldBuffer& target = fields_.at(std::size_t(field));
    if (auto* const floats = std::get_if<Buffer<float>>(&target)) return queue_.upload(*floats, values);
    queue_.upload(std::get<Buffer<int>>(target), std::vector<int>(values.begin(), values.end()));
}

std::vector<kernel::WorldStatus> Worlds::status() { return queue_.download(status_); }

void Worlds::trouble(std::span<Trouble> each) {
    host_status_.resize(each.size());
    queue_.download(host_status_, status_);
    std::ranges::transform(host_status_, each.begin(), [](const kernel::WorldStatus& status) {
        return Trouble{status.diverged_at != 0, status.overflowed_at != 0, status.unconverged_at != 0};
    });
}

}  // namespace trine::physics
