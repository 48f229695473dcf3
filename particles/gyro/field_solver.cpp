#include "particles/gyro/field_solver.h"

#include <numeric>

#include "foundation/assert.h"
#include "particles/gyro/field_operator.h"

TRINE_DECLARE_KERNEL(solve, FieldSolveArgs)

namespace trine::tokamak {
namespace {

using kernel::vec2;

/// For each node, its slots in the triangles that share it, in compressed sparse row form.
struct Incidence {
    std::vector<int> first, incidences;
};

Incidence incidence_of(const Annulus& annulus) {
    Incidence incidence{std::vector<int>(annulus.mesh.nodes.size() + 1), annulus.mesh.triangles};
    for (const int node : annulus.mesh.triangles) ++incidence.first[node];
    std::partial_sum(incidence.first.begin(), incidence.first.end(), incidence.first.begin());
    for (int triangle = 0; triangle < annulus.triangles(); ++triangle) {
        for (int k = 0; k < annulus.mesh.nodes_per_triangle; ++k) {
            incidence.incidences[--incidence.first[annulus.node(triangle, k)]] =
                (triangle + 1) * kernel::NODE_SLOTS + k;
        }
    }
    return incidence;
}

std::vector<kernel::FilterSpline> splines_of(const Annulus& annulus, const Basis& basis) {
    std::vector<kernel::FilterSpline> splines;
    for (int j = 0; j < basis.splines(); ++j) {
        const auto [begin, end] = basis.covered(j, annulus.radius);
        splines.push_back({begin, end, basis.first_m[j]});
    }
    return splines;
}

}  // namespace

FieldSolver::FieldSolver(const Deck& deck, int n, const Annulus& annulus, const Basis& basis, int copies, Queue& queue,
                         Ranks& ranks)
    : queue_(queue), over_ranks_(queue, ranks), mesh_(deck, annulus, queue) {
    const int triangles = annulus.triangles(), nodes = int(annulus.mesh.nodes.size());
    TRINE_ASSERT(std::ranges::is_sorted(annulus.radius));
    const Incidence incidence = incidence_of(annulus);
    corners_ = queue.upload(annulus.mesh.triangles);
    first_incidence_ = queue.upload(incidence.first);
    incidences_ = queue.upload(incidence.incidences);
    std::vector<float> along, angle;
    for (const double radius : annulus.radius) along.push_back(float(basis.along(radius)));
    for (const double straight : annulus.straight_angle) angle.push_back(float(straight / full_turn));
    along_ = queue.upload(along);
    angle_ = queue.upload(angle);
    splines_ = queue.upload(splines_of(annulus, basis));

    // Each point of a ring deposits its marker's whole charge.
    const double per_point = 1.0 / deck.gyrokinetic->markers.ring_points;
    std::vector<vec2> inverse_operator;
    for (const std::complex<double> entry : inverse_field_operator(deck, n, annulus, basis))
        inverse_operator.emplace_back(float(per_point * entry.real()), float(per_point * entry.imag()));
    inverse_operator_ = queue.upload(inverse_operator);

    for (auto* parts : {&real_parts_, &imaginary_parts_}) *parts = {queue.device(), std::size_t(nodes)};
    record_ = {queue.device(), std::size_t(slots) * 2 * basis.columns()};
    sums_ = {queue.device(), std::size_t(copies) * (triangles + 1) * kernel::SUMS_PER_TRIANGLE};
    potential_ = {queue.device(), std::size_t(triangles) + 1};
    node_sums_ = {queue.device(), std::size_t(ranks.size() > 1 ? 2 * nodes : 0)};
    queue.zero(sums_);
    queue.zero(potential_);
    args_ = {.mesh = mesh_.view(),
             .corners = corners_.ptr(),
             .first_incidence = first_incidence_.ptr(),
             .incidences = incidences_.ptr(),
             .along = along_.ptr(),
             .angle = angle_.ptr(),
             .splines = splines_.ptr(),
             .inverse_operator = inverse_operator_.ptr(),
             .sums = sums_.ptr(),
             .node_sums = node_sums_.ptr(),
             .real_parts = real_parts_.ptr(),
             .imaginary_parts = imaginary_parts_.ptr(),
             .record = record_.ptr(),
             .potential = potential_.ptr(),
             .nodes = nodes,
             .triangles = triangles,
             .order = deck.gyrokinetic->mesh.order,
             .spline_count = basis.splines(),
             .width = basis.width,
             .copies = copies,
             .sums_per_copy = (triangles + 1) * kernel::SUMS_PER_TRIANGLE,
             .multiple_ranks = int(ranks.size() > 1)};
}

void FieldSolver::solve(int slot) {
    TRINE_ASSERT(slot >= 0 && slot < slots);
    const auto teams_for = [](int items) { return (items - 1) / kernel::ITEMS_PER_TEAM + 1; };
    const int columns = args_.spline_count * args_.width;
    const auto run = [&](const char* name, int pass, int teams) {
        args_.pass = pass;
        args_.slot = slot;
        queue_.run(name, kernel::solve, {teams}, args_);
    };
    run("collect", kernel::COLLECT, teams_for(args_.nodes));
    if (args_.multiple_ranks != 0) {
        over_ranks_.add_up(node_sums_);
        run("receive", kernel::RECEIVE, teams_for(args_.nodes));
    }
    run("project", kernel::PROJECT, columns);
    run("apply inverse", kernel::APPLY_INVERSE, columns);
    run("expand", kernel::EXPAND, teams_for(args_.nodes));
    run("tabulate", kernel::TABULATE, teams_for(args_.triangles));
}

std::vector<FilteredField> FieldSolver::recorded(int count) const {
    const int columns = args_.spline_count * args_.width;
    std::vector<vec2> record(std::size_t(count) * 2 * columns);
    queue_.download(record, record_);
    std::vector<FilteredField> fields(count);
    auto next = record.begin();
    for (FilteredField& field : fields) {
        for (auto* values : {&field.charge, &field.potential}) {
            for (int column = 0; column < columns; ++column, ++next) values->emplace_back(next->x, next->y);
        }
    }
    return fields;
}

}  // namespace trine::tokamak
