// What a deck's [gas.NAME] and [collisions.NAME] say. Species and gases are indices into the deck's.
#pragma once

#include "particles/deck/cross_section.h"
#include "particles/deck/formula.h"

namespace trine::particles {

/// A Maxwellian background of neutral atoms, which collisions do not change.
struct Gas {
    std::string name;
    Formula density;
    double mass = 1;         ///< in electron masses
    double temperature = 0;  ///< over m_e c^2
};

enum class GasProcess { elastic, backscatter, excitation, ionisation };

struct GasCollision {
    GasProcess process{};
    int species = 0, gas = 0;
    int ions = 0;          ///< the species that ionisation adds to
    double threshold = 0;  ///< the energy that is lost, in eV
    CrossSection cross_section;
};

struct CoulombCollision {
    std::array<int, 2> species{};     ///< which may be the same
    std::optional<double> logarithm;  ///< or else it follows the plasma in each cell
};

}  // namespace trine::particles
