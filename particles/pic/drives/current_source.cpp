#include "particles/pic/drives/current_source.h"

#include <numbers>

#include "foundation/rounding.h"
#include "particles/pic/drives/antenna.h"

TRINE_DECLARE_KERNEL(impressed_current32, ImpressedCurrentArgs)
TRINE_DECLARE_KERNEL(impressed_current64, ImpressedCurrentArgs)

namespace trine::particles {
namespace {

constexpr int tabulated_half_steps = 2048;

std::vector<kernel::CurrentElement> elements_of(const Mesh& mesh, const ImpressedCurrent& current) {
    std::vector<kernel::CurrentElement> elements;
    for (int c = 0; c < 3; ++c) {
        for (std::size_t i = 0; i < mesh.points() && current.density[c].constant() != 0.0; ++i) {
            const Index at = mesh.unflatten(i);
            const Point point = mesh.position(c, at);
            if (mesh.on_conductor(c, at) || !mesh.locate(point)) continue;
            const auto change = float(-mesh.dt / 2 * current.density[c](point) / mesh.units.current());
            if (change != 0) elements.push_back({.point = int(i), .component = c, .re = change});
        }
    }
    return elements;
}

}  // namespace

CurrentSource::CurrentSource(Queue& queue, const Mesh& mesh, const Domain& domain, const WallLaser& laser)
    : CurrentSource(queue, mesh, domain, laser.envelope, 2 * std::numbers::pi * mesh.units.length / laser.wavelength,
                    antenna_elements(mesh, laser)) {}

CurrentSource::CurrentSource(Queue& queue, const Mesh& mesh, const Domain& domain, const ImpressedCurrent& current)
    : CurrentSource(queue, mesh, domain, current.envelope, 0, elements_of(mesh, current)) {}

// Every rank applies every element, so its ghost cells need no exchange. It counts the work in its own planes.
CurrentSource::CurrentSource(Queue& queue, const Mesh& mesh, const Domain& domain, const Formula& envelope,
                             double frequency, std::vector<kernel::CurrentElement> elements)
    : queue_(queue), mesh_(mesh), envelope_(envelope), frequency_(frequency) {
    for (kernel::CurrentElement& element : elements) {
        const Index at = mesh.unflatten(element.point);
        element.volume = float(domain.measures(at));
        for (int a = 0; a < 3; ++a) element.volume *= kernel::inside_fraction(mesh.grid, element.component, a, at[a]);
        least_delay_ = std::min(least_delay_, int(std::floor(element.delay)));
        most_delay_ = std::max(most_delay_, int(std::floor(element.delay)) + 1);
    }
    elements_ = queue.upload(elements);
    table_ = {queue.device(), std::size_t(tabulated_half_steps + most_delay_ - least_delay_ + 1)};
}

// Nothing is sent before t = 0.
void CurrentSource::tabulate_envelope(std::int64_t first_half_step) {
    std::vector<float> values(table_.size());
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
        const double time = double(first_half_step - most_delay_ - 1 + i) * mesh_.dt / 2 * mesh_.units.time;
        values[i] = time < 0 ? 0 : float(envelope_.at_time(time));
    }
    queue_.upload(table_, values);
    table_start_ = first_half_step;
}

kernel::CurrentPhase CurrentSource::phase_at(std::int64_t half_step) const {
    const double phase = frequency_ * double(half_step) * mesh_.dt / 2;
    return {float(std::cos(phase)), float(std::sin(phase)),
            int(half_step - table_start_.value_or(0)) + most_delay_ + 1};
}

void CurrentSource::apply(Fields& fields, std::int64_t step, bool is_second_half, std::int64_t window_cells,
                          kernel::Ptr<kernel::int64> work) {
    if (elements_.size() == 0 || window_cells >= mesh_.grid.points[0]) return;
    if (!table_start_ || 2 * step < *table_start_ || 2 * step + 4 > *table_start_ + tabulated_half_steps)
        tabulate_envelope(2 * step);
    kernel::ImpressedCurrentArgs args{.elements = elements_.ptr(),
                                      .envelope = table_.ptr(),
                                      .work = work,
                                      .electric = phase_at(2 * step + 1),
                                      .magnetic = phase_at(2 * (step + int(is_second_half))),
                                      .count = int(elements_.size()),
                                      .is_second_half = int(is_second_half),
                                      .has_work = int(work.at != nullptr),
                                      .window_cells = int(window_cells),
                                      .row_points = mesh_.grid.points[0]};
    for (int c = 0; c < kernel::COMPONENTS; ++c) args.fields[c] = fields.evolved[c].ptr();
    queue_.run("impress current", mesh_.float64 ? kernel::impressed_current64 : kernel::impressed_current32,
               {divide_up(args.count, kernel::ELEMENTS_PER_TEAM)}, args);
}

}  // namespace trine::particles
