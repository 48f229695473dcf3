#include "particles/pic/fields.h"

#include "particles/pic/kernels/window_shift.h"
#include "particles/pic/laser.h"

TRINE_DECLARE_KERNEL(window_shift, WindowShiftArgs)

namespace trine::particles {

Fields::Fields(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck)
    : queue_(queue), mesh_(mesh), domain_(domain), deck_(deck) {
    HostFields start = deck.lasers.empty() ? HostFields() : laser_fields(mesh, deck.lasers);
    for (int c = 0; c < (deck.solver == Solver::electrostatic ? kernel::FIRST_MAGNETIC : kernel::COMPONENTS); ++c) {
        evolved[c] = RealArray(queue.device(), mesh.points(), mesh.float64);
        queue.zero(evolved[c].words());
        std::vector<double> values = std::move(start[c]);
        if (deck.initial[c].constant() != 0.0) {
            values.resize(mesh.points());
            for (std::size_t i = 0; i < values.size(); ++i) values[i] += initial_value(c, mesh.unflatten(i), 0);
        }
        evolved[c].write(queue, values);
    }
    for (int c = 0; c < kernel::COMPONENTS; ++c) {
        if (deck.external[c].constant() == 0.0) continue;
        external[c] = RealArray(queue.device(), mesh.points(), mesh.float64);
        varies_in_time_[c] = deck.external[c].uses("t");
        fill_external(c, 0);
    }
    for (int c = 0; c < kernel::FIRST_MAGNETIC && deck.stream_axis; ++c) {
        if (c != deck.stream_axis) corrected[c] = RealArray(queue.device(), mesh.points(), mesh.float64);
    }
    if (deck.window_start) incoming_ = RealArray(queue.device(), mesh.rows(), mesh.float64);
}

// A formula need not be valid outside the box, so the PML continues its value at the box's edge. With a moving window
// it must be valid all along x.
double Fields::value_at(const Formula& formula, int component, const Index& at, std::int64_t window_cells) const {
    Point point = mesh_.position(component, at);
    for (int a = deck_.window_start ? 1 : 0; a < mesh_.dimensions(); ++a) {
        point[a] = std::clamp(point[a], mesh_.axes[a].lower, mesh_.axes[a].upper);
    }
    point[0] += double(window_cells) * mesh_.axes[0].spacing();
    return formula(point, {.t = time_}) / mesh_.field_unit(component);
}

// The ends of a moving window hold the initial fields, where other walls hold zero.
double Fields::initial_value(int component, const Index& at, std::int64_t window_cells) const {
    if (mesh_.on_conductor(component, at, deck_.window_start ? 1 : 0)) return 0;
    return value_at(deck_.initial[component], component, at, window_cells);
}

void Fields::fill_external(int component, std::int64_t window_cells) {
    const Formula& formula = deck_.external[component];
    std::vector<double> values(mesh_.points(), value_at(formula, component, {}, window_cells));
    if (formula.uses("x") || formula.uses("y") || formula.uses("z")) {
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = value_at(formula, component, mesh_.unflatten(i), window_cells);
    }
    external[component].write(queue_, values);
}

void Fields::set_time(double time, std::int64_t window_cells) {
    time_ = time;
    for (int c = 0; c < kernel::COMPONENTS; ++c) {
        if (varies_in_time_[c]) fill_external(c, window_cells);
    }
}

void Fields::shift_in(RealArray& values, const std::function<double(const Index&)>& incoming) {
    const int row_points = mesh_.grid.points[0];
    std::vector<double> column(mesh_.rows());
    for (std::size_t row = 0; row < column.size(); ++row)
        column[row] = incoming(mesh_.unflatten((row + 1) * row_points - 1));
    incoming_.write(queue_, column);
    shift_rows(queue_, domain_, values, row_points, &incoming_);
}

void Fields::shift_window(std::int64_t window_cells) {
    for (int c = 0; c < kernel::COMPONENTS; ++c) {
        if (deck_.initial[c].constant() == 0.0) {
            shift_rows(queue_, domain_, evolved[c], mesh_.grid.points[0]);
        } else {
            shift_in(evolved[c], [&](const Index& at) { return initial_value(c, at, window_cells); });
        }
        if (!deck_.external[c].constant() && !varies_in_time_[c])
            shift_in(external[c], [&](const Index& at) { return value_at(deck_.external[c], c, at, window_cells); });
    }
}

void Fields::serialise(Archive& archive) {
    for (int c = 0; c < kernel::COMPONENTS; ++c) {
        const std::string name{"EB"[c / 3], "xyz"[c % 3]};
        evolved[c].serialise_part(archive, name, domain_.part_of(evolved[c].size()));
        if (deck_.window_start)
            external[c].serialise_part(archive, "applied/" + name, domain_.part_of(external[c].size()));
    }
}

std::size_t Fields::bytes() const {
    std::size_t sum = incoming_.bytes();
    for (int c = 0; c < kernel::COMPONENTS; ++c) sum += evolved[c].bytes() + external[c].bytes() + corrected[c].bytes();
    return sum;
}

kernel::FieldArrays Fields::gathered() const {
    kernel::FieldArrays arrays = pointers_to(evolved);
    for (int c = 0; c < kernel::COMPONENTS; ++c) {
        if (corrected[c].size() > 0) arrays.components[c] = corrected[c].ptr();
    }
    return arrays;
}

kernel::FieldArrays pointers_to(const std::array<RealArray, kernel::COMPONENTS>& components) {
    kernel::FieldArrays arrays{};
    for (int c = 0; c < kernel::COMPONENTS; ++c) {
        arrays.components[c] = components[c].ptr();
        arrays.allocated |= int(components[c].size() > 0) << c;
    }
    return arrays;
}

void shift_rows(Queue& queue, const Domain& domain, RealArray& values, int row_points, const RealArray* incoming) {
    domain.for_planes(Domain::electric_ghosts, [&](Range planes) {
        shift_rows(queue, values, row_points, planes.times(values.size() / row_points / domain.plane_count()),
                   incoming);
    });
}

void shift_rows(Queue& queue, RealArray& values, int row_points, Range rows, const RealArray* incoming) {
    if (values.size() == 0) return;
    const int words = values.words_per_real();
    queue.run("shift window", kernel::window_shift, {int(rows.count)},
              {{values.ptr().at + rows.first * row_points * words},
               {(incoming != nullptr ? *incoming : values).ptr().at + rows.first * words},
               row_points * words,
               words,
               int(incoming != nullptr)});
}

}  // namespace trine::particles
