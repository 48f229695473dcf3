#include "particles/pic/drives/electrodes.h"

namespace trine::particles {
namespace {

// A wall at 1 acts on the nodes beside it as a charge density of 1 / dx^2 would, with the wall grounded.
std::vector<double> vacuum_potential(Queue& queue, const Mesh& mesh, Wall wall) {
    constexpr double tolerance = 1e-10;
    const int on_wall = wall.end * mesh.grid.cells[wall.axis];
    std::vector<double> rho(mesh.points());
    for (std::size_t i = 0; i < rho.size(); ++i) {
        if (mesh.unflatten(i)[wall.axis] == on_wall + wall.inward()) rho[i] = std::pow(mesh.spacing[wall.axis], -2);
    }
    PoissonSolver solver(queue, mesh, queue.upload(std::vector<kernel::int64>(mesh.points())), mesh.spacing);
    std::vector<double> phi = solver.potential_of(rho, tolerance);
    if (solver.has_failed()) throw make_error("the potential of the electrode {} has not converged", wall.name());
    for (std::size_t i = 0; i < phi.size(); ++i) {
        const Index at = mesh.unflatten(i);
        int walls = 0;  // that meet at this node
        for (int a = 0; a < mesh.dimensions(); ++a)
            walls += int(!mesh.axes[a].periodic() && at[a] % mesh.grid.cells[a] == 0);
        if (at[wall.axis] == on_wall) phi[i] = 1.0 / walls;
    }
    return phi;
}

}  // namespace

Electrodes::Electrodes(Queue& queue, const Mesh& mesh, const Deck& deck) : mesh_(mesh), deck_(deck) {
    for (const Electrode& electrode : deck.electrodes)
        in_vacuum_.push_back(queue.upload(vacuum_potential(queue, mesh, electrode.wall)));
}

std::vector<AppliedPotential> Electrodes::at(double time) const {
    std::vector<AppliedPotential> applied;
    for (std::size_t k = 0; k < in_vacuum_.size(); ++k)
        applied.push_back({deck_.electrodes[k].potential.at_time(time) / mesh_.units.potential(), &in_vacuum_[k]});
    return applied;
}

}  // namespace trine::particles
