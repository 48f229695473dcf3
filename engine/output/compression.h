// How a run's files are made smaller.
#pragma once

#include <span>

#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"

namespace trine::engine {

struct Compression {
    bool on = false;
    double field_error = 0;  ///< the most by which a stored value of a field may be off; 0 loses nothing
    bool relative = false;   ///< whether that is a share of the largest size in the value's dataset

    /// Takes a number, or a percentage such as "0.1%". Throws InputError for anything else.
    void set_field_error(std::string_view text);
    /// For a dataset that holds these values.
    [[nodiscard]] double bound_for(std::span<const double> values) const;

    /// A manifest's `compression`.
    [[nodiscard]] Json to_json() const;
};

/// That of a run's files, and so of its exports.
hdf5::Storage storage_of(const Json& manifest);

/// Rounds each value to a multiple of a power of two, and changes none by more than the bound. The bits below that
/// power become zeros, which deflate well. So readers see plain numbers, and need no plug-in. A float stays a float.
void coarsen(std::span<double> values, double bound);

}  // namespace trine::engine
