// A reader for each part of a deck. Each takes the whole file, and relies on what those above it have read.
#pragma once

#include "particles/deck/deck.h"
#include "particles/deck/section.h"

namespace trine::particles {

inline constexpr std::string_view only_electromagnetic = "is only for the electromagnetic solver";

/// The deck's [constants], and the built-in ones.
Constants read_constants(const TableReader& root);
/// A misspelt constant in a setting would otherwise change nothing, and say nothing.
void require_set_constants_used(const TableReader& root, std::string_view text,
                                const std::vector<std::string>& settings);
void read_method(Section& root, Deck& deck);
void read_window(Section& root, Deck& deck);
void read_grid(Section& root, Deck& deck);
void read_background(Section& root, Deck& deck);
void read_time(Section& root, Deck& deck);
/// The number of steps, from the key `steps` or `end`.
std::int64_t read_steps(Section& time, double dt, std::int64_t most);
void read_species(Section& root, Deck& deck);
/// Sets `stream_axis`, and the filter that goes with it.
void find_stream(Section& root, Deck& deck);
void read_fields(Section& root, Deck& deck);
void read_lasers(Section& root, Deck& deck);
void read_output(Section& root, Deck& deck);

}  // namespace trine::particles
