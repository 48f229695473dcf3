#include "particles/pic/maxwell.h"

#include "particles/pic/kernels/maxwell.h"

TRINE_DECLARE_KERNEL(maxwell32, MaxwellArgs)
TRINE_DECLARE_KERNEL(maxwell64, MaxwellArgs)

namespace trine::particles {
namespace {

// The conductivity grows as depth^3, to the value that balances the grid's own reflection against what gets through the
// layer and back (Taflove and Hagness, Computational Electrodynamics).
constexpr double grading = 3, deepest_conductivity = 0.8 * (grading + 1);  // times c / dx

int lower_points(const Mesh& mesh, int axis) { return mesh.grid.first[axis]; }

// They begin with the box's last node, as the point between nodes that has its index is in the layer.
int upper_points(const Mesh& mesh, int axis) {
    const bool absorbs = mesh.axes[axis].fields[1] == FieldBoundary::absorbing;
    return absorbs ? mesh.grid.points[axis] - mesh.grid.first[axis] - mesh.grid.cells[axis] : 0;
}

std::vector<double> decays(const Mesh& mesh, int axis, double stagger, double dt) {
    const int low = lower_points(mesh, axis), high = upper_points(mesh, axis);
    std::vector<double> decay;
    for (int i = 0; i < low + high; ++i) {
        const double depth = i < low ? (low - i - stagger) / low : (i - low + stagger) / (high - 1);
        decay.push_back(std::exp(-deepest_conductivity / mesh.spacing[axis] * std::pow(depth, grading) * dt));
    }
    return decay;
}

}  // namespace

std::size_t Maxwell::layer_points(const Mesh& mesh, int axis) {
    return mesh.points() / mesh.grid.points[axis] * (lower_points(mesh, axis) + upper_points(mesh, axis));
}

Maxwell::Maxwell(Queue& queue, const Mesh& mesh, const Domain& domain)
    : queue_(queue), mesh_(mesh), domain_(domain), halo_(queue, domain, Domain::electric_halo) {
    for (const Equation equation : {faraday, ampere}) {
        for (int a = 0; a < mesh.dimensions(); ++a) {
            const auto decay = equation == faraday ? decays(mesh, a, 0.5, mesh.dt / 2) : decays(mesh, a, 0, mesh.dt);
            Layers& layers = layers_[equation][a];
            layers.decay = Reals(queue.device(), decay.size(), mesh.float64);
            layers.decay.write(queue, decay);
            for (Reals& psi : layers.psi) {
                psi = Reals(queue.device(), layer_points(mesh, a), mesh.float64);
                queue.zero(psi.words());
            }
        }
    }
}

// A slab advances B in its halo too, from the same E as its neighbour. So only E is ever sent.
void Maxwell::advance(Fields& fields, const Sources& sources) {
    run(faraday, fields, sources);
    run(ampere, fields, sources);
    if (domain_.has_slabs()) halo_.refresh({fields.own[0].words(), fields.own[1].words(), fields.own[2].words()});
    run(faraday, fields, sources);
}

void Maxwell::run(Equation equation, Fields& fields, const Sources& sources) {
    const bool electric = equation == ampere;
    kernel::MaxwellArgs args{.grid = mesh_.grid, .electric = int(electric)};
    for (int a = 0; a < 3; ++a) {
        const Reals &e = fields.own[a], &b = fields.own[kernel::FIRST_MAGNETIC + a];
        const Layers& layers = layers_[equation][a];
        args.target[a] = (electric ? e : b).ptr();
        args.source[a] = (electric ? b : e).ptr();
        args.current[a] = sources.current[a].ptr();
        args.absorbers[a] = {layers.decay.ptr(),
                             {layers.psi[0].ptr(), layers.psi[1].ptr()},
                             lower_points(mesh_, a),
                             upper_points(mesh_, a)};
        args.courant[a] = (electric ? mesh_.dt : mesh_.dt / 2) / mesh_.spacing[a];
        args.per_current[a] = mesh_.dt * sources.per_current(a);
    }
    domain_.for_segments(electric ? 0 : Domain::magnetic_halo, [&](Range segments) {
        args.first_segment = int(segments.first);
        queue_.run(electric ? "ampere" : "faraday", mesh_.float64 ? kernel::maxwell64 : kernel::maxwell32,
                   {int(segments.count)}, args);
    });
}

void Maxwell::slide() {
    for (auto& of_equation : layers_) {
        for (int a = 1; a < mesh_.dimensions(); ++a) {
            for (Reals& psi : of_equation[a].psi) {
                a == domain_.axis()
                    ? slide_rows(queue_, psi, mesh_.grid.points[0], {0, psi.size() / mesh_.grid.points[0]})
                    : slide_rows(queue_, domain_, psi, mesh_.grid.points[0]);
            }
        }
    }
}

// The layers across the slabs belong to the first and the last.
Range Maxwell::own_part(int axis) const {
    const std::size_t all = layer_points(mesh_, axis);
    if (!domain_.has_slabs()) return {0, domain_.ranks().leads() ? all : 0};
    if (axis != domain_.axis()) return domain_.part_of(all);
    const std::size_t lower = mesh_.points() / domain_.plane_count() * lower_points(mesh_, axis);
    if (domain_.ranks().leads()) return {0, lower};
    return {lower, domain_.neighbour(upper_side) == Ranks::nobody ? all - lower : 0};
}

void Maxwell::serialise(Archive& archive) {
    for (const Equation equation : {faraday, ampere}) {
        for (int a = 0; a < 3; ++a) {
            for (const int i : {0, 1}) {
                const std::string name =
                    fmt::format("{}/{}{}", equation == faraday ? "faraday" : "ampere", "xyz"[a], i);
                layers_[equation][a].psi[i].serialise_part(archive, name, own_part(a));
            }
        }
    }
}

std::size_t Maxwell::bytes() const {
    std::size_t sum = 0;
    for (const auto& of_equation : layers_) {
        for (const Layers& layers : of_equation) sum += layers.decay.bytes() + 2 * layers.psi[0].bytes();
    }
    return sum;
}

}  // namespace trine::particles
