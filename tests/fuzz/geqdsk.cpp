// G-EQDSK files: their records alone, which is quick, and as far as an equilibrium's flux surfaces.
#include "particles/tokamak/geqdsk.h"

#include "particles/tokamak/geqdsk_records.h"
#include "particles/tokamak/surfaces.h"
#include "tests/fuzz/target.h"
#include "tests/particles/geqdsk_writer.h"

namespace trine::fuzz {
namespace {

void read_records(const Parts& parts) {
    const auto file = write("g000001.00100", parts[0]);
    tokamak::looks_like_geqdsk(file);
    tokamak::read_geqdsk_records(file);
}

void read_surfaces(const Parts& parts) {
    const tokamak::FluxSurfaces surfaces(tokamak::read_geqdsk(write("a.geqdsk", parts[0])));
    require(surfaces.minor_radius() > 0, "a plasma has a size");
}

std::vector<Parts> seeds() {
    const tokamak::Equilibrium circles = tokamak::circular_equilibrium(0.3, [](double) { return 2.0; });
    const tokamak::Outline diamond{{1.3, 0}, {1, 0.3}, {0.7, 0}, {1, -0.3}}, none;
    const std::vector<test::GeqdskStyle> styles{
        {.columns = 5, .rows = 6, .boundary = diamond, .limiter = diamond},
        {.columns = 4, .rows = 4, .flux_factor = -tokamak::full_turn, .boundary = none, .limiter = none},
        {.columns = 5, .rows = 4, .swaps_fluxes = true, .boundary = diamond, .limiter = none, .number = " {:.3g}"},
    };
    std::vector<Parts> files;
    for (const test::GeqdskStyle& style : styles) files.push_back({test::geqdsk_text(circles, style)});
    return files;
}

}  // namespace

Targets geqdsk_targets() { return {{"geqdsk", {{read_records, seeds}, {read_surfaces, seeds}}}}; }

}  // namespace trine::fuzz
