// Particle-in-cell plasma on a Cartesian grid. docs/plasma.md describes the deck. All values are in the deck's units.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "trine/device.h"

namespace trine {

namespace particles {
struct Deck;
class Simulation;
}  // namespace particles

/// A deck that has been read and checked. Copies share it.
class TRINE_API PlasmaDeck {
public:
    /// Each setting is "key = value", and replaces the deck's. Throws InputError, with the line and the key.
    static PlasmaDeck load(const std::filesystem::path& file, const std::vector<std::string>& settings = {});
    static PlasmaDeck parse(std::string_view text, const std::vector<std::string>& settings = {});

    [[nodiscard]] double dt() const;
    /// How long the deck asks to run.
    [[nodiscard]] std::int64_t total_steps() const;
    [[nodiscard]] std::vector<std::string> species() const;
    /// The Fourier modes' names, such as "Ex_1", in the order of PlasmaSample::modes.
    [[nodiscard]] std::vector<std::string> modes() const;
    /// The names of PlasmaSample::diagnostics, such as "energy_in" or "probe.centre.Ex".
    [[nodiscard]] std::vector<std::string> diagnostics() const;

private:
    friend class Plasma;
    explicit PlasmaDeck(std::shared_ptr<const particles::Deck> deck) : deck_(std::move(deck)) {}
    std::shared_ptr<const particles::Deck> deck_;
};

/// One component of a field in the box, without the PML. Each vector but `values` has an entry for each axis, x first.
struct PlasmaField {
    std::vector<int> points;
    std::vector<double> first, spacing;  ///< where the first point is, and the distance between points
    std::vector<double> values;          ///< x varies fastest
};

/// A species' macroparticles. They are in no particular order, unless the deck is deterministic: then by id.
struct PlasmaParticles {
    std::vector<std::vector<double>> position;  ///< [axis of the grid][particle]
    std::vector<std::vector<double>> u;         ///< [x, y, z][particle]: gamma v / c, half a step before the positions
    std::vector<double> weight;                 ///< the physical particles that each stands for
    std::vector<std::uint64_t> id;              ///< within the species
};

/// The plasma after some number of steps. In 1D and 2D, energies are for a unit length along each missing axis.
struct PlasmaSample {
    std::int64_t step = 0;
    double time = 0, electric_energy = 0, magnetic_energy = 0;
    std::vector<double> kinetic_energy;       ///< [species]
    std::vector<std::complex<double>> modes;  ///< the deck's. A field A cos(k.x + p) gives A exp(ip)
    std::vector<double> diagnostics;          ///< the deck's probes, tracks and balance
};

/// One thread at a time may use it.
class TRINE_API Plasma {
public:
    /// Loads the particles, and solves for their field. Throws Error before it takes more memory than the device has.
    explicit Plasma(const PlasmaDeck& deck, const DeviceChoice& device = {});
    Plasma(Plasma&& other) noexcept;
    Plasma& operator=(Plasma&& other) noexcept;
    ~Plasma();

    /// The device in use, with its backend and index filled in.
    [[nodiscard]] DeviceChoice device() const { return device_; }
    /// What may spoil the result, such as cells that are wider than the Debye length.
    [[nodiscard]] const std::vector<std::string>& warnings() const;

    /// Queues the steps. `step` and `history` throw Error once they find that the energy is no longer finite.
    void step(std::int64_t count = 1);
    /// Waits for the queued steps.
    void finish();
    [[nodiscard]] std::int64_t steps() const;
    [[nodiscard]] double time() const;

    /// "Ex" to "Ez", "Bx" to "Bz", "jx" to "jz" or "rho". The current is half a step old. External fields are left out.
    /// Also "phi" if the deck is electrostatic; a species' "NAME_density", "NAME_jx" to "NAME_jz" or
    /// "NAME_temperature"; or the name of one of the deck's histograms.
    [[nodiscard]] PlasmaField field(std::string_view name);
    [[nodiscard]] PlasmaParticles particles(std::string_view species);
    /// A sample for each step, from `first` to the present one.
    [[nodiscard]] std::vector<PlasmaSample> history(std::int64_t first = 0);

private:
    std::unique_ptr<particles::Simulation> simulation_;
    DeviceChoice device_;
};

}  // namespace trine
