// A bunch that is given by its particles, or by its charge, size and emittance, and not by a density.
#pragma once

#include <cstdint>
#include <memory>

#include "particles/deck/formula.h"

namespace trine::particles {

/// In the deck's units, unless it is said to be in SI.
struct BunchParticle {
    Point position{}, u{};
    double weight = 0;
};

/// What a file holds, in SI. Along a position's axes that the file lacks, the weights are for a metre.
struct ParticleList {
    std::vector<BunchParticle> particles;
    std::array<bool, 3> has_axis{};
    double momentum_time = 0;            ///< after the positions'
    std::optional<double> charge, mass;  ///< in elementary charges and electron masses, if the file has them
};

struct ParticleFileChoice {
    std::string species;                    ///< empty for the file's only one
    std::optional<std::int64_t> iteration;  ///< by default the last
    double mass = 1;                        ///< in electron masses, for a file that has none
};

/// Along each axis, a Gaussian in phase space: x = centre + size a, and u = drift + chirp a + spread b, where a and b
/// are standard normal.
struct GaussianBunch {
    std::int64_t count = 0;
    double weight = 0;
    Point centre{}, size{}, drift{}, chirp{}, spread{};
};

class Bunch {
public:
    explicit Bunch(const GaussianBunch& gaussian) : gaussian_(gaussian) {}
    Bunch(std::vector<BunchParticle> listed, double momentum_time)
        : listed_(std::make_shared<const std::vector<BunchParticle>>(std::move(listed))),
          momentum_time_(momentum_time) {}

    [[nodiscard]] std::int64_t size() const { return listed_ ? std::ssize(*listed_) : gaussian_.count; }
    [[nodiscard]] BunchParticle operator[](std::int64_t index) const;
    [[nodiscard]] double largest_weight() const;
    /// The time at which the particles have their u. They have their positions at 0.
    [[nodiscard]] double momentum_time() const { return momentum_time_; }

private:
    GaussianBunch gaussian_;
    std::shared_ptr<const std::vector<BunchParticle>> listed_;
    double momentum_time_ = 0;
};

}  // namespace trine::particles
