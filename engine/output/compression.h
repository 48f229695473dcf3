// Lossless and error-bounded compression of a run's files.
#pragma once

#include <span>

#include "engine/output/run_files.h"

namespace trine::engine {

struct Compression {
    bool on = false;
    double field_error = 0;  ///< the largest absolute error of a stored field value; 0 is lossless
    bool relative = false;   ///< whether field_error is a fraction of the dataset's largest magnitude

    /// Takes a number, or a percentage such as "0.1%". Throws InputError for anything else.
    void set_field_error(std::string_view text);
    /// The absolute error bound for a dataset with these values.
    [[nodiscard]] double bound_for(std::span<const double> values) const;

    /// A manifest's `compression`.
    [[nodiscard]] Json to_json() const;
    static Compression from_json(const Json& json);
};

/// Whether the run's files are compressed, and so its exports too.
bool is_compressed(const Json& manifest);

/// Rounds each value to a multiple of a power of two, with an error of at most `bound`. The low bits become zeros,
/// which deflate well, so readers need no HDF5 plug-in. A value that was exact as a float stays so.
void quantise(std::span<double> values, double bound);

}  // namespace trine::engine
