#include "particles/pic/maxwell.h"

#include "particles/pic/kernels/fdtd.h"

TRINE_DECLARE_KERNEL(fdtd32, FdtdArgs)
TRINE_DECLARE_KERNEL(fdtd64, FdtdArgs)

namespace trine::particles {
namespace {

// The PML's conductivity grows as depth^3. Its maximum balances reflection from the discretised profile against the
// wave that crosses the layer and returns (Taflove and Hagness, Computational Electrodynamics).
constexpr double grading = 3, max_conductivity = 0.8 * (grading + 1);  // times c / dx

int lower_points(const Mesh& mesh, int axis) { return mesh.grid.first[axis]; }

// The upper PML starts at the box's last node, since the staggered point with that index is inside the layer.
int upper_points(const Mesh& mesh, int axis) {
    const bool absorbs = mesh.axes[axis].fields[1] == FieldBoundary::absorbing;
    return absorbs ? mesh.grid.points[axis] - mesh.grid.first[axis] - mesh.grid.cells[axis] : 0;
}

// exp(-sigma dt) at each point of the lower layer and then the upper.
std::vector<double> decays(const Mesh& mesh, int axis, double stagger) {
    const int low = lower_points(mesh, axis), high = upper_points(mesh, axis);
    std::vector<double> decay;
    for (int i = 0; i < low + high; ++i) {
        const double depth = i < low ? (low - i - stagger) / low : (i - low + stagger) / (high - 1);
        decay.push_back(std::exp(-max_conductivity / mesh.spacing[axis] * std::pow(depth, grading) * mesh.dt));
    }
    return decay;
}

}  // namespace

std::size_t MaxwellSolver::pml_points(const Mesh& mesh, int axis) {
    return mesh.points() / mesh.grid.points[axis] * (lower_points(mesh, axis) + upper_points(mesh, axis));
}

MaxwellSolver::MaxwellSolver(Queue& queue, const Mesh& mesh, const Domain& domain)
    : queue_(queue), mesh_(mesh), domain_(domain), ghosts_(queue, domain, Domain::electric_ghosts) {
    for (const Equation equation : {faraday, ampere}) {
        for (int a = 0; a < mesh.dimensions(); ++a) {
            const auto decay = decays(mesh, a, equation == faraday ? 0.5 : 0);
            Pml& pml = pml_[equation][a];
            pml.decay = RealArray(queue.device(), decay.size(), mesh.float64);
            pml.decay.write(queue, decay);
            for (RealArray& psi : pml.psi) {
                psi = RealArray(queue.device(), pml_points(mesh, a), mesh.float64);
                queue.zero(psi.words());
            }
        }
    }
}

// A rank also advances B in its ghost cells, from the same E as its neighbour. So only E is ever exchanged.
void MaxwellSolver::advance(Fields& fields, const Sources& sources, const std::function<void(bool)>& impress) {
    apply(faraday, false, fields, sources);
    impress(false);
    apply(ampere, true, fields, sources);
    impress(true);
    if (domain_.has_slabs())
        ghosts_.fill({fields.evolved[0].words(), fields.evolved[1].words(), fields.evolved[2].words()});
    apply(faraday, true, fields, sources);
}

void MaxwellSolver::apply(Equation equation, bool updates_psi, Fields& fields, const Sources& sources) {
    const bool electric = equation == ampere;
    kernel::FdtdArgs args{.grid = mesh_.grid, .electric = int(electric), .updates_psi = int(updates_psi)};
    for (int a = 0; a < 3; ++a) {
        const RealArray &e = fields.evolved[a], &b = fields.evolved[kernel::FIRST_MAGNETIC + a];
        const Pml& pml = pml_[equation][a];
        args.target[a] = (electric ? e : b).ptr();
        args.source[a] = (electric ? b : e).ptr();
        args.current[a] = sources.current[a].ptr();
        args.pml[a] = {
            pml.decay.ptr(), {pml.psi[0].ptr(), pml.psi[1].ptr()}, lower_points(mesh_, a), upper_points(mesh_, a)};
        args.courant[a] = (electric ? mesh_.dt : mesh_.dt / 2) / mesh_.spacing[a];
        args.current_unit[a] = mesh_.dt * sources.current_unit(a);
    }
    domain_.for_segments(electric ? 0 : Domain::magnetic_ghosts, [&](Range segments) {
        args.first_segment = int(segments.first);
        queue_.run(electric ? "ampere" : "faraday", mesh_.float64 ? kernel::fdtd64 : kernel::fdtd32,
                   {int(segments.count)}, args);
    });
}

void MaxwellSolver::shift_window() {
    for (auto& of_equation : pml_) {
        for (int a = 1; a < mesh_.dimensions(); ++a) {
            for (RealArray& psi : of_equation[a].psi) {
                a == domain_.axis()
                    ? shift_rows(queue_, psi, mesh_.grid.points[0], {0, psi.size() / mesh_.grid.points[0]})
                    : shift_rows(queue_, domain_, psi, mesh_.grid.points[0]);
            }
        }
    }
}

// The two layers of the decomposed axis belong to the first rank and the last.
Range MaxwellSolver::own_part(int axis) const {
    const std::size_t all = pml_points(mesh_, axis);
    if (!domain_.has_slabs()) return {0, domain_.ranks().is_root() ? all : 0};
    if (axis != domain_.axis()) return domain_.part_of(all);
    const std::size_t lower = mesh_.points() / domain_.plane_count() * lower_points(mesh_, axis);
    if (domain_.ranks().is_root()) return {0, lower};
    return {lower, domain_.neighbour(upper_side) == Ranks::no_rank ? all - lower : 0};
}

void MaxwellSolver::serialise(Archive& archive) {
    for (const Equation equation : {faraday, ampere}) {
        for (int a = 0; a < 3; ++a) {
            for (const int i : {0, 1}) {
                const std::string name =
                    fmt::format("{}/{}{}", equation == faraday ? "faraday" : "ampere", "xyz"[a], i);
                pml_[equation][a].psi[i].serialise_part(archive, name, own_part(a));
            }
        }
    }
}

std::size_t MaxwellSolver::bytes() const {
    std::size_t sum = 0;
    for (const auto& of_equation : pml_) {
        for (const Pml& pml : of_equation) sum += pml.decay.bytes() + 2 * pml.psi[0].bytes();
    }
    return sum;
}

}  // namespace trine::particles
