// A linear gyrokinetic run of one toroidal number. trine/tokamak.h documents what it shares with Gyrokinetics.
#pragma once

#include "compute/archive.h"
#include "particles/tokamak/deck.h"

namespace trine::tokamak {

/// What a run will need, known before anything large is built. The counts of the mesh are estimates.
struct ResourceEstimate {
    std::int64_t triangles = 0, nodes = 0;
    int columns = 0;  ///< the unknowns of the filtered field
    std::uint64_t device_bytes = 0;
    std::uint64_t host_bytes = 0;  ///< at the peak of the set-up
    std::vector<std::string> warnings;
};

ResourceEstimate estimate_resources(const Deck& deck, int n);

class Simulation {
public:
    /// Ranks share the markers. All must step and keep together, and each has the field and the history.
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
