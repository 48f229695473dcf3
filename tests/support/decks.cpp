#include "tests/support/decks.h"

#include <Eigen/Dense>
#include <numeric>

#include "particles/pic/diagnostics/ledger_entries.h"

namespace trine::test {
namespace {

using Index = std::array<int, 3>;

Index points_of(const PlasmaField& field) {
    Index points{1, 1, 1};
    std::ranges::copy(field.points, points.begin());
    return points;
}

double value_at(const PlasmaField& field, Index at) {
    const Index points = points_of(field);
    for (int a = 0; a < 3; ++a) at[a] = (at[a] + points[a]) % points[a];
    return field.values[(at[2] * points[1] + at[1]) * points[0] + at[0]];
}

// `ahead` is 0 for the backward differences of div E, and 1 for the forward ones of div B. `less` is subtracted.
std::vector<double> divergence(particles::Simulation& plasma, char letter, int ahead, const PlasmaField* less) {
    const particles::Deck& deck = plasma.deck();
    std::vector<PlasmaField> components;
    Index first{}, end{1, 1, 1};
    for (int a = 0; a < deck.dimensions; ++a) {
        components.push_back(plasma.field(std::string{letter, "xyz"[a]}));
        first[a] = deck.axes[a].periodic() ? 0 : 1 - ahead;
        end[a] = deck.axes[a].cells;
    }
    std::vector<double> found;
    for (Index at = first; at[2] < end[2]; ++at[2]) {
        for (at[1] = first[1]; at[1] < end[1]; ++at[1]) {
            for (at[0] = first[0]; at[0] < end[0]; ++at[0]) {
                double sum = less != nullptr ? -value_at(*less, at) : 0;
                for (int a = 0; a < deck.dimensions; ++a) {
                    Index above = at, below = at;
                    above[a] += ahead;
                    below[a] += ahead - 1;
                    sum += (value_at(components[a], above) - value_at(components[a], below)) / deck.axes[a].spacing();
                }
                found.push_back(sum);
            }
        }
    }
    return found;
}

}  // namespace

Simulation PlasmaTest::start_asset(const std::string& name, const Settings& settings) {
    const auto folder = std::filesystem::canonical("/proc/self/exe").parent_path() / "../assets/plasma";
    return particles::make_simulation(particles::read_deck(folder / (name + ".toml"), settings), device->make_queue());
}

Signal::Signal(particles::Simulation& plasma, double from, double to, int mode) : dt(plasma.deck().dt) {
    plasma.step(std::llround(to / dt) - plasma.steps());
    for (const PlasmaSample& sample : plasma.history(std::llround(from / dt))) values.push_back(sample.modes.at(mode));
}

// Prony's recurrence gives a first guess, and Gauss-Newton steps fit exp(gamma t) (a cos omega t + b sin omega t).
std::complex<double> Signal::frequency() const {
    const auto peak = *std::ranges::max_element(values, {}, [](std::complex<double> z) { return std::abs(z); });
    const Eigen::Index n = std::ssize(values);
    const Eigen::VectorXd y = (Eigen::Map<const Eigen::VectorXcd>(values.data(), n) / peak).real();
    const auto least_squares = [](const Eigen::MatrixXd& a, const Eigen::VectorXd& b) -> Eigen::VectorXd {
        return a.householderQr().solve(b);
    };
    Eigen::MatrixXd earlier(n - 2, 2);
    earlier << y.segment(1, n - 2), y.head(n - 2);
    const Eigen::VectorXd recurrence = least_squares(earlier, y.tail(n - 2));
    const double decay = std::sqrt(-recurrence[1]);
    double omega = std::acos(recurrence[0] / (2 * decay)) / dt, gamma = std::log(decay) / dt;

    const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(n, 0, double(n - 1) * dt);
    for (int round = 0; round < 20; ++round) {
        const Eigen::ArrayXd cosine = (gamma * t).exp() * (omega * t).cos(),
                             sine = (gamma * t).exp() * (omega * t).sin();
        Eigen::MatrixXd slopes(n, 4);
        slopes.leftCols(2) << cosine, sine;
        const Eigen::VectorXd ab = least_squares(slopes.leftCols(2), y);
        slopes.rightCols(2) << t * (ab[1] * cosine - ab[0] * sine), t * (ab[0] * cosine + ab[1] * sine);
        const Eigen::VectorXd step = least_squares(slopes, y);
        omega += step[2];
        gamma += step[3];
    }
    return {omega, gamma};
}

double Signal::growth_rate() const {
    double moment = 0, spread = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double t = (double(i) - double(values.size() - 1) / 2) * dt;
        moment += t * std::log(std::abs(values[i]));
        spread += t * t;
    }
    return moment / spread;
}

std::vector<double> gauss_residual(particles::Simulation& plasma) {
    const PlasmaField rho = plasma.field("rho");
    return divergence(plasma, 'E', 0, &rho);
}

std::vector<double> magnetic_divergence(particles::Simulation& plasma) { return divergence(plasma, 'B', 1, nullptr); }

double largest(const std::vector<double>& values) {
    double found = 0;
    for (const double value : values) found = std::isnan(value) ? HUGE_VAL : std::max(found, std::abs(value));
    return found;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
    if (a.size() != b.size()) return HUGE_VAL;
    std::vector<double> differences(a.size());
    std::ranges::transform(a, b, differences.begin(), std::minus());
    return largest(differences);
}

double weighted_mean(const PlasmaParticles& particles, const std::function<double(int)>& value) {
    double sum = 0, total = 0;
    for (int i = 0; i < std::ssize(particles.weight); ++i) {
        sum += particles.weight[i] * value(i);
        total += particles.weight[i];
    }
    return sum / total;
}

double total_energy(const PlasmaSample& sample) {
    return std::accumulate(sample.kinetic_energy.begin(), sample.kinetic_energy.end(),
                           sample.electric_energy + sample.magnetic_energy);
}

std::vector<double> diagnostic(particles::Simulation& plasma, std::string_view name) {
    const std::vector<particles::LedgerEntry> entries = particles::ledger_entries(plasma.deck());
    const auto index = std::size_t(std::ranges::find(entries, name, &particles::LedgerEntry::name) - entries.begin());
    std::vector<double> values;
    for (const PlasmaSample& sample : plasma.history(0)) values.push_back(sample.diagnostics.at(index));
    return values;
}

std::string first_of(int count, const std::vector<std::string>& entries) {
    return fmt::format("[{}]", fmt::join(entries.begin(), entries.begin() + count, ", "));
}

}  // namespace trine::test
