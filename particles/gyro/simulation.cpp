#include "particles/gyro/simulation.h"

#include <algorithm>

#include "particles/gyro/fit.h"
#include "particles/gyro/markers.h"
#include "particles/memory.h"

namespace trine::tokamak {
namespace {

using Complex = std::complex<double>;

constexpr int rk4_stages = 4, radii_per_knot = 4;

Complex inner_product(std::span<const Complex> a, std::span<const Complex> b) {
    Complex sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += std::conj(a[i]) * b[i];
    return sum;
}

ResourceEstimate checked_estimate(const Deck& deck, int n, const DeviceInfo& device) {
    ResourceEstimate estimate = estimate_resources(deck, n);
    particles::require_memory(deck.source, estimate.device_bytes, device.name, device.memory_bytes);
    particles::require_memory(deck.source, estimate.host_bytes, "the host",
                              survey(Backend::cpu).devices.front().memory_bytes);
    return estimate;
}

}  // namespace

struct Simulation::Parts {
    Parts(std::shared_ptr<const Deck> given, int toroidal_number, std::unique_ptr<Queue> own_queue, Ranks& among)
        : deck(std::move(given)),
          n(toroidal_number),
          queue(std::move(own_queue)),
          ranks(among),
          estimate(checked_estimate(*deck, n, queue->device().info())),
          annulus(make_annulus(*deck)),
          basis(*deck, n),
          solver(*deck, n, annulus, basis, Markers::copies_on(queue->device().info(), *deck), *queue, ranks),
          markers(*deck, n, deck->dt / estimate.substeps, solver, *queue, ranks) {
        solver.solve(0);
        read_slots(1, 0);
    }

    /// The slots hold the substeps from number `first` on. Only the last of each of the deck's steps is recorded.
    void read_slots(int count, std::int64_t first) {
        const std::vector<double> log_units = markers.take_weight_units(count);
        std::vector<FilteredField> fields = solver.recorded(count);
        for (int slot = 0; slot < count; ++slot) {
            if ((first + slot) % estimate.substeps == 0) add_sample(std::move(fields[slot]), log_units[slot]);
        }
    }

    /// The field operator is Hermitian and positive, so one field's charge times another's potential is their overlap.
    [[nodiscard]] Complex overlap(const FilteredField& a, const FilteredField& b) const {
        return inner_product(a.charge, b.potential) / double(deck->gyrokinetic->markers.ring_points);
    }

    [[nodiscard]] double zonal_slope(const FilteredField& field) const {
        const double middle = (basis.knots.first + basis.knots.last) / 2, half_width = basis.knots.spacing() / 16;
        return std::real(basis.harmonic(field.potential, 0, middle + half_width) -
                         basis.harmonic(field.potential, 0, middle - half_width));
    }

    void add_sample(FilteredField field, double log_unit) {
        const auto step = std::int64_t(history.size());
        GyrokineticSample sample{.step = step,
                                 .time = double(step) * deck->dt,
                                 .log_energy = std::log(overlap(field, field).real()) + 2 * log_unit};
        if (step > 0) {  // the ions' diamagnetic drift reverses with the poloidal field
            const double sense = deck->equilibrium().edge_flux > 0 ? 1 : -1;
            sample.phase = history.back().phase - sense * std::arg(overlap(latest, field));
        }
        if (n == 0) {
            const double flow = zonal_slope(field) * std::exp(log_unit);
            if (step == 0) first_flow = flow;
            sample.zonal_flow = flow / first_flow;
        }
        history.push_back(sample);
        latest = std::move(field);
    }

    [[nodiscard]] std::vector<Complex> unit_coefficients() const {
        const double energy = overlap(latest, latest).real();
        std::vector<Complex> coefficients = latest.potential;
        for (Complex& value : coefficients) value *= energy > 0 ? 1 / std::sqrt(energy) : 0;
        return coefficients;
    }

    std::shared_ptr<const Deck> deck;
    int n;
    std::unique_ptr<Queue> queue;
    Ranks& ranks;
    ResourceEstimate estimate;
    Annulus annulus;
    Basis basis;
    FieldSolver solver;
    Markers markers;
    FilteredField latest;
    double first_flow = 0;
    std::vector<GyrokineticSample> history;
};

Simulation::Simulation(std::shared_ptr<const Deck> deck, int n, std::unique_ptr<Queue> queue, Ranks& ranks)
    : parts_(std::make_unique<Parts>(std::move(deck), n, std::move(queue), ranks)) {}
Simulation::~Simulation() = default;

// Each RK4 stage pushes the markers and then solves for the field. The host waits only after a batch of steps.
void Simulation::step(std::int64_t count) {
    if (count < 0) throw input_error("the number of steps must not be negative, and is {}", count);
    const std::int64_t substeps = count * parts_->estimate.substeps;
    for (std::int64_t done = 0; done < substeps; done += FieldSolver::slots) {
        const int batch = int(std::min<std::int64_t>(substeps - done, FieldSolver::slots));
        for (int slot = 0; slot < batch; ++slot) {
            for (int stage = 0; stage < rk4_stages; ++stage) {
                parts_->markers.push(stage, slot);
                parts_->solver.solve(slot);
            }
        }
        parts_->read_slots(batch, done + 1);
    }
}

void Simulation::serialise(Archive& archive) {
    Parts& own = *parts_;
    archive.within("markers", [&] { own.markers.serialise(archive); });
    archive.within("field", [&] {
        own.solver.serialise(archive);
        archive.serialise_span<double>("charge", std::span(own.latest.charge));
        archive.serialise_span<double>("potential", std::span(own.latest.potential));
        archive.serialise("first_flow", own.first_flow);
    });
    using Sample = GyrokineticSample;
    for (const auto& [name, member] : {std::pair("history/time", &Sample::time),
                                       {"history/log_energy", &Sample::log_energy},
                                       {"history/phase", &Sample::phase},
                                       {"history/zonal_flow", &Sample::zonal_flow}}) {
        std::vector<double> column;
        for (const Sample& sample : own.history) column.push_back(sample.*member);
        archive.serialise(name, column);
        while (own.history.size() < column.size()) own.history.push_back({.step = std::ssize(own.history)});
        own.history.resize(column.size());
        for (std::size_t step = 0; step < column.size(); ++step) own.history[step].*member = column[step];
    }
}

std::vector<Complex> Simulation::potential() const {
    const Basis& basis = parts_->basis;
    const Annulus& annulus = parts_->annulus;
    const std::vector<Complex> coefficients = parts_->unit_coefficients();
    std::vector<Complex> values(annulus.radius.size()), columns(basis.width);
    for (int j = 0; j < basis.splines(); ++j) {
        const auto [begin, end] = basis.covered(j, annulus.radius);
        for (int node = begin; node < end; ++node) {
            basis.columns_at(j, annulus.radius[node], annulus.straight_angle[node], columns);
            for (int k = 0; k < basis.width; ++k) values[node] += columns[k] * coefficients[j * basis.width + k];
        }
    }
    return values;
}

PoloidalHarmonics Simulation::harmonics() const {
    const Basis& basis = parts_->basis;
    const Knots radii{basis.knots.first, basis.knots.last, (basis.knots.count - 1) * radii_per_knot + 1};
    PoloidalHarmonics harmonics;
    for (int i = 0; i < radii.count; ++i) {
        harmonics.radius.push_back(radii.at(i));
        harmonics.q.push_back(parts_->deck->surfaces->q(radii.at(i)));
    }
    const std::vector<Complex> coefficients = parts_->unit_coefficients();
    const auto [least, most] = std::ranges::minmax(basis.first_m);
    for (int m = least; m < most + basis.width; ++m) {
        harmonics.m.push_back(m);
        for (const double radius : harmonics.radius)
            harmonics.values.push_back(basis.harmonic(coefficients, m, radius));
    }
    return harmonics;
}

const std::vector<std::string>& Simulation::warnings() const { return parts_->estimate.warnings; }
Queue& Simulation::queue() const { return *parts_->queue; }
Ranks& Simulation::ranks() const { return parts_->ranks; }
const TriangleMesh& Simulation::mesh() const { return parts_->annulus.mesh; }
const std::vector<GyrokineticSample>& Simulation::history() const { return parts_->history; }
GyrokineticFit Simulation::fit() const { return fit_history(history(), parts_->n); }
std::vector<OrbitPoint> Simulation::markers() const { return parts_->markers.points(history().back().time); }

}  // namespace trine::tokamak
