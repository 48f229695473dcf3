// The calls of worlds that take the caller's arrays: rays, Jacobians, contact forces, state vectors and resets.
#include "physics/staging.h"
#include "physics/worlds.h"

TRINE_DECLARE_KERNEL(query_jacobians, StepArgs)
TRINE_DECLARE_KERNEL(query_rays, StepArgs)
TRINE_DECLARE_KERNEL(transfer_states, StepArgs)

namespace trine::physics {

using namespace kernel;

namespace {

static_assert(state_time == STATE_TIME && state_warmstart == STATE_WARMSTART && state_mocap_quat == STATE_MOCAP_QUAT);

/// What a row of the table of keyframes holds.
constexpr unsigned keyframe_signature = state_time | state_qpos | state_qvel | state_act | state_ctrl |
                                        state_eq_active | state_mocap_pos | state_mocap_quat;

}  // namespace

StepArgs Worlds::with_requested(std::initializer_list<Field> outputs) {
    StepArgs args = args_;
    for (const Field field : outputs) {
        request(field);
        add_output(field, args);
    }
    return args;
}

void Worlds::rays(const Rays& rays, Location location) {
    if (model_.prepare_rays()) adopt_model();
    update_tables();
    StepArgs args = with_requested({Field::xpos, Field::xquat});
    Staging staging(queue_, location);
    const auto stride_of = [&](std::span<const float> vectors) {
        return std::ssize(vectors) > 3 * rays.count ? rays.count : 0;
    };
    args.queries.rays = {.origins = staging.input<vec3>(rays.origins),
                         .directions = staging.input<vec3>(rays.directions),
                         .excluded_bodies = staging.input<int>(rays.excluded_bodies),
                         .distances = staging.output<float>(rays.distances),
                         .geoms = staging.output<int>(rays.geoms),
                         .normals = staging.output<vec3>(rays.normals),
                         .count = rays.count,
                         .origin_stride = stride_of(rays.origins),
                         .direction_stride = stride_of(rays.directions),
                         .groups = int(rays.groups),
                         .includes_static = int(rays.includes_static),
                         .has_exclusions = int(!rays.excluded_bodies.empty())};
    queue_.run("cast rays at geoms", query_rays, {count()}, beside_step(args, args.arena));
    staging.finish();
}

void Worlds::jac(std::span<float> linear, std::span<float> angular, std::span<const float> points,
                 std::span<const int> bodies, Location location) {
    StepArgs args = with_requested({Field::cdof, Field::subtree_com});
    Staging staging(queue_, location);
    args.queries.jacobian = {staging.input<vec3>(points),    staging.input<int>(bodies), staging.output<float>(linear),
                             staging.output<float>(angular), int(!linear.empty()),       int(!angular.empty())};
    queue_.run("find jacobians", query_jacobians, {count()}, beside_step(args));
    staging.finish();
}

void Worlds::contact_force(std::span<const int> contacts, bool in_world_axes, std::span<float> wrenches,
                           Location location) {
    StepArgs args = with_requested({Field::nacon, Field::contact_frame, Field::contact_force});
    Staging staging(queue_, location);
    args.queries.wrenches = {staging.input<int>(contacts), staging.output<vec3>(wrenches), int(contacts.size()),
                             int(in_world_axes)};
    queue_.run("find contact forces", query_jacobians, {count()}, beside_step(args));
    staging.finish();
}

int Worlds::state_size(unsigned signature) const {
    constexpr std::pair<StateBit, Field> parts[] = {{state_time, Field::time},
                                                    {state_qpos, Field::qpos},
                                                    {state_qvel, Field::qvel},
                                                    {state_act, Field::act},
                                                    {state_warmstart, Field::qvel},
                                                    {state_ctrl, Field::ctrl},
                                                    {state_qfrc_applied, Field::qfrc_applied},
                                                    {state_xfrc_applied, Field::xfrc_applied},
                                                    {state_eq_active, Field::eq_active},
                                                    {state_mocap_pos, Field::mocap_pos},
                                                    {state_mocap_quat, Field::mocap_quat}};
    int total = 0;
    for (const auto& [bit, field] : parts) {
        total += (signature & bit) != 0 ? size(field) : 0;
        signature &= ~unsigned(bit);
    }
    constexpr unsigned empty_parts = 16 | 4096 | 8192;  // mjtState's history, user data and plugins
    if ((signature & ~empty_parts) != 0)
        throw input_error("a state's signature has the bits {:#x}, which mjtState lacks", signature & ~empty_parts);
    return total;
}

void Worlds::transfer_states(StateQuery query, WorldMask mask, Staging& staging) {
    query.size = state_size(unsigned(query.signature));
    query.mask_offset = NONE;
    if (!mask.empty()) std::tie(query.mask, query.mask_offset) = staging.bytes(mask);
    StepArgs args = beside_step(args_);
    args.queries.state = query;
    queue_.run("transfer states", kernel::transfer_states, {count()}, args);
    staging.finish();
}

void Worlds::get_state(std::span<float> states, unsigned signature, WorldMask mask, Location location) {
    Staging staging(queue_, location);
    transfer_states({.values = staging.output<float>(states), .operation = GET_STATE, .signature = int(signature)},
                    mask, staging);
}

void Worlds::set_state(std::span<const float> states, unsigned signature, WorldMask mask, Location location) {
    if ((signature & (state_qfrc_applied | state_xfrc_applied)) != 0) args_.pushed = 1;
    Staging staging(queue_, location);
    const Ptr<float> values{const_cast<float*>(staging.input<float>(states).at)};
    transfer_states({.values = values, .operation = SET_STATE, .signature = int(signature)}, mask, staging);
}

void Worlds::upload_keyframes() {
    const Model& model = model_.host();
    std::vector<float> rows;
    const auto append = [&](const Keyframe& key) {
        rows.push_back(key.time);
        for (const auto* part :
             {&key.qpos, &key.qvel, &key.act, &key.ctrl, &model.eq_active0, &key.mocap_pos, &key.mocap_quat})
            rows.insert(rows.end(), part->begin(), part->end());
    };
    std::ranges::for_each(model.keyframes, append);
    append(model.initial);
    keyframes_ = queue_.upload(rows);
}

StateQuery Worlds::reset_query() const {
    const int key_count = size_of(model_.host().keyframes);
    return {.values = keyframes_.ptr(),
            .operation = RESET_STATE,
            .signature = keyframe_signature,
            .key = key_count,
            .key_count = key_count};
}

void Worlds::reset_data(std::optional<int> keyframe, WorldMask mask, Location location) {
    StateQuery query = reset_query();
    if (keyframe && (*keyframe < 0 || *keyframe >= query.key_count))
        throw input_error("there is no keyframe {} among {}", *keyframe, query.key_count);
    query.key = keyframe.value_or(query.key);
    Staging staging(queue_, location);
    transfer_states(query, mask, staging);
}

void Worlds::reset_data(std::span<const int> keyframes, Location location) {
    Staging staging(queue_, location);
    StateQuery query = reset_query();
    query.keys = staging.input<int>(keyframes);
    query.has_keys = 1;
    transfer_states(query, {}, staging);
}

}  // namespace trine::physics
