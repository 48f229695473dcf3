#include "particles/gyro/field_solver.h"

#include <numeric>

#include "particles/gyro/response.h"

TRINE_DECLARE_KERNEL(solve, SolveArgs)

namespace trine::tokamak {
namespace {

using kernel::vec2;

/// For each node in turn, its places in the triangles that share it.
struct Incidence {
    std::vector<int> first, places;
};

Incidence incidence_of(const Annulus& annulus) {
    Incidence incidence{std::vector<int>(annulus.mesh.nodes.size() + 1), annulus.mesh.triangles};
    for (const int node : annulus.mesh.triangles) ++incidence.first[node];
    std::partial_sum(incidence.first.begin(), incidence.first.end(), incidence.first.begin());
    for (int triangle = 0; triangle < annulus.triangles(); ++triangle) {
        for (int k = 0; k < annulus.mesh.nodes_per_triangle; ++k)
            incidence.places[--incidence.first[annulus.node(triangle, k)]] = (triangle + 1) * kernel::PLACES + k;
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
    const Incidence incidence = incidence_of(annulus);
    corners_ = queue.upload(annulus.mesh.triangles);
    first_place_ = queue.upload(incidence.first);
    places_ = queue.upload(incidence.places);
    std::vector<float> along, angle;
    for (const double radius : annulus.radius) along.push_back(float(basis.along(radius)));
    for (const double straight : annulus.straight_angle) angle.push_back(float(straight / full_turn));
    along_ = queue.upload(along);
    angle_ = queue.upload(angle);
    splines_ = queue.upload(splines_of(annulus, basis));

    const double per_point = 1.0 / deck.gyrokinetic->markers.ring_points;  // each deposits its marker's whole charge
    std::vector<vec2> response;
    for (const std::complex<double> entry : field_response(deck, n, annulus, basis))
        response.emplace_back(float(per_point * entry.real()), float(per_point * entry.imag()));
    response_ = queue.upload(response);

    for (auto* parts : {&real_parts_, &imaginary_parts_}) *parts = {queue.device(), std::size_t(nodes)};
    record_ = {queue.device(), std::size_t(slots) * 2 * basis.columns()};
    sums_ = {queue.device(), std::size_t(copies) * (triangles + 1) * kernel::TERMS};
    potential_ = {queue.device(), std::size_t(triangles) + 1};
    node_sums_ = {queue.device(), std::size_t(ranks.size() > 1 ? 2 * nodes : 0)};
    queue.zero(sums_);
    queue.zero(potential_);
    args_ = {.mesh = mesh_.view(),
             .corners = corners_.ptr(),
             .first_place = first_place_.ptr(),
             .places = places_.ptr(),
             .along = along_.ptr(),
             .angle = angle_.ptr(),
             .splines = splines_.ptr(),
             .response = response_.ptr(),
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
             .sums_per_copy = (triangles + 1) * kernel::TERMS,
             .has_company = int(ranks.size() > 1)};
}

void FieldSolver::solve(int slot) {
    const auto teams_for = [](int items) { return (items - 1) / kernel::ITEMS_PER_TEAM + 1; };
    const int columns = args_.spline_count * args_.width;
    const auto run = [&](const char* name, int pass, int teams) {
        args_.pass = pass;
        args_.slot = slot;
        queue_.run(name, kernel::solve, {teams}, args_);
    };
    run("collect", kernel::COLLECT, teams_for(args_.nodes));
    if (args_.has_company != 0) {
        over_ranks_.add_up(node_sums_);
        run("receive", kernel::RECEIVE, teams_for(args_.nodes));
    }
    run("project", kernel::PROJECT, columns);
    run("respond", kernel::RESPOND, columns);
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
