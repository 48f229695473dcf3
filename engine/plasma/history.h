// Energies, mode amplitudes and other diagnostics for every step, as a table. docs/plasma-output.md describes its
// columns.
#pragma once

#include <span>

#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"
#include "particles/deck/deck.h"
#include "trine/plasma.h"

namespace trine::engine {

struct Column {
    std::string name, unit;
    double unit_si = 1;
};

std::vector<Column> history_columns(const particles::Deck& deck);

/// Consecutive steps.
struct History {
    std::vector<std::int64_t> step;
    std::vector<std::vector<double>> values;  ///< [column][row]

    [[nodiscard]] std::size_t size() const { return step.size(); }
    void cut_to(std::size_t rows) {
        step.resize(rows);
        for (std::vector<double>& column : values) column.resize(rows);
    }
};

/// There must be at least one sample.
History tabulate(std::span<const PlasmaSample> samples);

// A run's own history files and its export have the same layout.
void create_history(const hdf5::Object& file, std::span<const Column> columns, std::size_t rows);
void write_history(const hdf5::Object& file, std::span<const Column> columns, const History& history,
                   std::size_t first_row = 0);
History read_history(const hdf5::Object& file, std::span<const Column> columns);

}  // namespace trine::engine
