#include "particles/deck/bunch.h"

#include <algorithm>

#include "compute/random.h"

namespace trine::particles {

// A Halton sequence in the six dimensions of phase space, so the bunch's moments have little sampling noise.
BunchParticle Bunch::operator[](std::int64_t index) const {
    if (listed_) return (*listed_)[index];
    constexpr std::array<unsigned, 3> position_bases{2, 3, 5}, momentum_bases{7, 11, 13};
    BunchParticle particle{.weight = gaussian_.weight};
    for (int a = 0; a < 3; ++a) {
        const double along = inverse_normal(radical_inverse(index + 1, position_bases[a]));
        const double across = inverse_normal(radical_inverse(index + 1, momentum_bases[a]));
        particle.position[a] = gaussian_.centre[a] + gaussian_.size[a] * along;
        particle.u[a] = gaussian_.drift[a] + gaussian_.chirp[a] * along + gaussian_.spread[a] * across;
    }
    return particle;
}

double Bunch::largest_weight() const {
    return listed_ ? std::ranges::max(*listed_, {}, &BunchParticle::weight).weight : gaussian_.weight;
}

}  // namespace trine::particles
