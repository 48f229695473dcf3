// Splats as the arrays of a trine.Splats.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include "apps/python/core/bindings.h"
#include "trine/generator.h"

namespace trine::python {

using Floats = HostArray<const float>;

/// Means, scales, rotations as (w, x, y, z), opacities, harmonics, whether they are antialiased, and their origin.
using SplatArrays = std::tuple<Floats, Floats, Floats, Floats, Floats, bool, std::array<double, 3>>;

using SplatTuple = Tuple<NumpyArray<float>, NumpyArray<float>, NumpyArray<float>, NumpyArray<float>, NumpyArray<float>,
                         bool, Tuple<double, double, double>>;

/// This needs no GIL.
Splats to_splats(const SplatArrays& arrays);
SplatTuple to_arrays(Splats splats);

/// A generator that is written in C++, and so needs no GIL.
struct Generator {
    SplatGenerator generate;
};

}  // namespace trine::python
