// Reads a deck as the programs do: with the files that it names, HDF5 among them.
#pragma once

#include "engine/output/stored_run.h"
#include "particles/deck/deck.h"

namespace trine::engine {

/// If the deck is the copy that a run keeps, `original` is that run, which knows where those files are.
particles::Deck load_plasma_deck(const std::filesystem::path& file, const std::vector<std::string>& settings,
                                 const StoredRun* original = nullptr);

}  // namespace trine::engine
