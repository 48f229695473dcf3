// A linear delta-f gyrokinetic particle-in-cell simulation of one toroidal mode number. `Simulation::step` has the
// cycle, and trine/tokamak.h documents the functions that Gyrokinetics forwards here.
#pragma once

#include "compute/archive.h"
#include "particles/tokamak/deck.h"

namespace trine::tokamak {

/// What a run will need, found before anything large is built. The mesh's counts are approximate.
struct ResourceEstimate {
    std::int64_t triangles = 0, nodes = 0;
    int columns = 0;   ///< the field's unknowns: the basis functions of basis.h
    int substeps = 1;  ///< Runge-Kutta steps in each of the deck's
    std::uint64_t device_bytes = 0;
    std::uint64_t host_bytes = 0;  ///< at the peak of the set-up
    std::vector<std::string> warnings;
};

ResourceEstimate estimate_resources(const Deck& deck, int n);

class Simulation {
public:
    /// Ranks share the markers. Stepping and serialising are collective, and every rank has the field and the history.
    Simulation(std::shared_ptr<const Deck> deck, int n, std::unique_ptr<Queue> queue, Ranks& ranks = Ranks::alone());
    ~Simulation();

    [[nodiscard]] const std::vector<std::string>& warnings() const;
    [[nodiscard]] Queue& queue() const;
    [[nodiscard]] Ranks& ranks() const;

    void step(std::int64_t count);
    [[nodiscard]] std::int64_t steps() const { return history().back().step; }
    void serialise(Archive& archive);

    /// The same for every n.
    [[nodiscard]] const TriangleMesh& mesh() const;
    [[nodiscard]] std::vector<std::complex<double>> potential() const;
    [[nodiscard]] PoloidalHarmonics harmonics() const;
    [[nodiscard]] const std::vector<GyrokineticSample>& history() const;
    [[nodiscard]] GyrokineticFit fit() const;
    /// Where the markers are now.
    [[nodiscard]] std::vector<OrbitPoint> markers() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine::tokamak
