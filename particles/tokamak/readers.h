// The readers of a tokamak deck's two models. Each takes the whole file, once the rest has been read.
#pragma once

#include "particles/deck/section.h"
#include "particles/tokamak/deck.h"

namespace trine::tokamak {

using particles::Section, particles::Value;

Gyrokinetic read_gyrokinetic(Section& root, const Deck& deck);
void read_orbits(Section& root, Deck& deck);

}  // namespace trine::tokamak
