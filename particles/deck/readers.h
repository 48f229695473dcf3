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
void read_species(Section& root, Deck& deck, const DeckFiles& files);
/// Adds a species for each higher charge state.
void read_ionisation(Section& root, Deck& deck);
void read_injections(Section& root, Deck& deck);
void read_collisions(Section& root, Deck& deck, const DeckFiles& files);
/// Throws for a species that neither starts with particles nor gains any.
void require_particles(Section& root, const Deck& deck);
/// Sets `stream_axis`, and the filter that goes with it.
void choose_corrector(Section& root, Deck& deck);
void read_fields(Section& root, Deck& deck);
void read_lasers(Section& root, Deck& deck);
void read_output(Section& root, Deck& deck);
void read_diagnostics(Section& root, Deck& deck);

// Parts of several tables.
Wall read_wall(const Value& value, const Deck& deck);
/// A point in the box, or on its surface.
Point read_point_in_box(const Value& value, const Deck& deck);
/// The index of the species that the value names.
int read_species_name(const Value& value, const Deck& deck);
/// Throws unless that species, which the value names, can receive the electrons of an ionisation.
void require_electrons(const Value& name, const Species& species);
/// The keys `drift`, and `thermal` or `temperature`, for particles of that mass.
MomentumDistribution read_momenta(Section& section, const Deck& deck, double mass);
double read_mass(const Value& value);
/// The keys `bunch` or `openpmd` of a species, if it has one.
std::optional<Bunch> read_bunch(Section& section, const Species& species, const DeckFiles& files, Deck& deck);
/// Finds the file that the value of that key names, and notes it in the deck.
std::filesystem::path find_file(const Value& value, const std::string& key, const DeckFiles& files, Deck& deck);

}  // namespace trine::particles
