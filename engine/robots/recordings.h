// Recording the fields of worlds as frames.
#pragma once

#include "engine/robots/frames.h"
#include "physics/worlds.h"

namespace trine::engine {

struct Recorded {
    std::vector<Field> fields;
    std::vector<std::size_t> images;  ///< indices into image_kinds
};

/// Resolves the names of --record, and throws InputError for an unknown one. An empty list gives the default fields,
/// and every kind of image if `images_by_default`.
Recorded what_to_record(const std::vector<std::string>& names, const physics::Model& model, bool images_by_default);

Series series_of(Field field, const physics::Model& model, int max_contacts);

/// Appends a frame of the worlds' present state. `fields` go to the first series of `frames`, in order.
void append_frame(Frames& frames, physics::Worlds& worlds, std::span<const Field> fields);

/// The worlds that failed in one way, such as by diverging, in the order in which they did.
struct FailedWorlds {
    std::vector<int> worlds;
    int first_step = 0;  ///< at which the first of them failed
};

FailedWorlds failed_worlds(const std::vector<kernel::WorldStatus>& statuses, int kernel::WorldStatus::*failed_at);
/// The entries of a run's summary that come from the worlds' status.
Json summary_of(const std::vector<kernel::WorldStatus>& statuses);

}  // namespace trine::engine
