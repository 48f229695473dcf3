// Reads one species of particles from an openPMD file in HDF5.
#pragma once

#include <filesystem>

#include "particles/deck/bunch.h"

namespace trine::engine {

/// The list is not empty, its values are finite, and its weights are positive. Throws InputError, which names the file.
particles::ParticleList read_openpmd_particles(const std::filesystem::path& file,
                                               const particles::ParticleFileChoice& choice);

}  // namespace trine::engine
