// A snapshot as a file of openPMD 1.1. docs/plasma-output.md describes it.
#pragma once

#include "engine/plasma/snapshot.h"

namespace trine::engine {

void write_openpmd(const particles::Deck& deck, const Snapshot& snapshot, const std::filesystem::path& path);

}  // namespace trine::engine
