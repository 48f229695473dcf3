// What a run of robots can record.
#pragma once

#include "engine/robots/frames.h"
#include "physics/worlds.h"

namespace trine::engine {

struct Recorded {
    std::vector<Field> fields;
    std::vector<std::size_t> images;  ///< among image_kinds
};

/// No names stand for the usual fields, and for all images if the run `films`. Throws InputError for an unknown one.
Recorded what_to_record(const std::vector<std::string>& names, const physics::Model& model, bool films);

Series series_of(Field field, const physics::Model& model, int max_contacts);

/// Of the worlds' present state. The fields are the frames' first series.
void append_frame(Frames& frames, physics::Worlds& worlds, std::span<const Field> fields);

/// The worlds that met one kind of trouble, in the order that they met it.
struct Casualties {
    std::vector<int> worlds;
    int first_step = 0;
};

Casualties trouble_in(const std::vector<kernel::WorldStatus>& statuses, int kernel::WorldStatus::*since);
/// What a run's summary says of them.
Json summary_of(const std::vector<kernel::WorldStatus>& statuses);

}  // namespace trine::engine
