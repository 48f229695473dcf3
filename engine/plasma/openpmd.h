// A snapshot as a file of openPMD 1.1. docs/plasma-output.md describes it.
#pragma once

#include "engine/output/compression.h"
#include "engine/plasma/snapshot_data.h"

namespace trine::engine {

void write_openpmd(const hdf5::Object& file, const particles::Deck& deck, const SnapshotData& snapshot,
                   const Compression& compression);

}  // namespace trine::engine
