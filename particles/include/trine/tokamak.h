// Linear gyrokinetics and guiding-centre orbits in a tokamak. docs/tokamak.md describes the deck.
//
// Lengths are in R0, the major radius of the magnetic axis. Speeds are in the ions' thermal speed v_th, and times in
// R0 / v_th. (R, phi, Z) is right-handed. The `radius` of a flux surface is its width over the plasma's: r / a.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trine/device.h"

namespace trine {

namespace tokamak {
struct Deck;
class Simulation;
}  // namespace tokamak

/// A point of the poloidal plane.
struct PoloidalPoint {
    double R = 0, Z = 0;
};

struct TriangleMesh {
    std::vector<PoloidalPoint> nodes;
    int nodes_per_triangle = 3;
    /// [triangle][node]: the corners anticlockwise; then, if there are six, the middles of edges 01, 12 and 20.
    std::vector<int> triangles;
};

/// Phi = the sum over m of values[m][radius] exp(-i m theta*), where theta* is the straight-field-line angle.
struct PoloidalHarmonics {
    std::vector<int> m;
    std::vector<double> radius, q;             ///< q, and so m, is negative if field lines wind against the angle
    std::vector<std::complex<double>> values;  ///< [m][radius]
};

/// The perturbation after some number of steps.
struct GyrokineticSample {
    std::int64_t step = 0;
    double time = 0;
    double log_energy = 0;  ///< the natural logarithm of the field's energy, which may outgrow a double
    double phase = 0;       ///< the integral of the frequency
    double zonal_flow = 0;  ///< for n = 0: d Phi / dr of m = 0, mid-way across the mesh, over its initial value
};

/// From the last 40% of the steps so far. The errors are standard errors over five parts of that span.
struct GyrokineticFit {
    double growth_rate = 0, growth_rate_error = 0;  ///< of the amplitude
    /// Negative in the ions' diamagnetic direction. For n = 0 it is the geodesic acoustic mode's, from the whole run
    /// up to t = 200, and its error is the change when that span is halved.
    double frequency = 0, frequency_error = 0;
    std::optional<double> residual_flow;  ///< for n = 0: the mean of `zonal_flow` over the second half
    std::string warning;                  ///< empty if the growth is exponential, or the flow has had enough periods
};

struct OrbitPoint {
    double time = 0, R = 0, Z = 0;
    double phi = 0;  ///< counts whole turns
    double parallel_speed = 0;
    double energy = 0, toroidal_momentum = 0;  ///< v^2/2 + mu B and psi + rho v R b_phi, which the true orbit conserves
};

struct Orbit {
    std::vector<OrbitPoint> path;       ///< the start, every `output.every` steps, and the end
    std::vector<OrbitPoint> punctures;  ///< of the plane phi = 0: the Poincare section
    bool lost = false;                  ///< if so, the path ends on the wall
};

/// A deck that has been read and checked, with its equilibrium. Copies share it.
class TRINE_API TokamakDeck {
public:
    /// Each setting is "key = value", and replaces the deck's. Throws InputError, with the line and the key.
    static TokamakDeck load(const std::filesystem::path& file, const std::vector<std::string>& settings = {});
    static TokamakDeck parse(std::string_view text, const std::vector<std::string>& settings = {});

    /// The deck as it was read, without the settings; and the G-EQDSK file that it names, or an empty path.
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] const std::filesystem::path& equilibrium_file() const;

    [[nodiscard]] double dt() const;
    /// How long the deck asks to run.
    [[nodiscard]] std::int64_t total_steps() const;
    /// Empty for a deck of orbits.
    [[nodiscard]] std::vector<int> toroidal_numbers() const;
    /// Inconsistencies in a G-EQDSK file; and the conventions that it left open, with how they were taken.
    [[nodiscard]] const std::vector<std::string>& warnings() const;
    [[nodiscard]] const std::vector<std::string>& assumed() const;

    /// Follows the guiding centres of a deck that has [orbits], for all its steps.
    [[nodiscard]] std::vector<Orbit> follow_orbits(const DeviceChoice& device = {}) const;
    /// The same, but calls `go_on` every so often with the number of steps done. If that returns false, the orbits end
    /// there. If it throws, so does this.
    [[nodiscard]] std::vector<Orbit> follow_orbits(const DeviceChoice& device,
                                                   const std::function<bool(std::int64_t)>& go_on) const;

private:
    friend class Gyrokinetics;
    explicit TokamakDeck(std::shared_ptr<const tokamak::Deck> deck) : deck_(std::move(deck)) {}
    std::shared_ptr<const tokamak::Deck> deck_;
};

/// The perturbation Re[Phi(R, Z) exp(i n phi)] of one toroidal number. One thread at a time may use it.
class TRINE_API Gyrokinetics {
public:
    /// `n` need not be among the deck's. Throws Error before it takes more memory than the device or the host has.
    Gyrokinetics(const TokamakDeck& deck, int n, const DeviceChoice& device = {});
    Gyrokinetics(Gyrokinetics&& other) noexcept;
    Gyrokinetics& operator=(Gyrokinetics&& other) noexcept;
    ~Gyrokinetics();

    /// The device in use, with its backend and index filled in.
    [[nodiscard]] DeviceChoice device() const { return device_; }
    /// What may spoil the result, such as too few markers.
    [[nodiscard]] const std::vector<std::string>& warnings() const;

    /// Returns when the steps are done. Throws Error if the step is too long to be stable.
    void step(std::int64_t count = 1);
    [[nodiscard]] std::int64_t steps() const;
    [[nodiscard]] double time() const;

    [[nodiscard]] const TriangleMesh& mesh() const;
    /// Phi at the mesh's nodes. The problem is linear, so it is scaled to unit energy; as are the harmonics.
    [[nodiscard]] std::vector<std::complex<double>> potential() const;
    [[nodiscard]] PoloidalHarmonics harmonics() const;
    /// A sample for each step, from 0 to the present one.
    [[nodiscard]] const std::vector<GyrokineticSample>& history() const;
    [[nodiscard]] GyrokineticFit fit() const;

private:
    std::unique_ptr<tokamak::Simulation> simulation_;
    DeviceChoice device_;
};

}  // namespace trine
