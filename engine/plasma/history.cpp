#include "engine/plasma/history.h"

#include <numeric>

#include "engine/plasma/names.h"

#include "foundation/assert.h"
#include "particles/pic/diagnostics/ledger_entries.h"

namespace trine::engine {
namespace {

/// In the order of history_columns.
std::vector<double> row_of(const PlasmaSample& sample) {
    const double field = sample.electric_energy + sample.magnetic_energy;
    std::vector<double> row{sample.time, field, sample.electric_energy, sample.magnetic_energy};
    row.insert(row.end(), sample.kinetic_energy.begin(), sample.kinetic_energy.end());
    row.push_back(std::accumulate(sample.kinetic_energy.begin(), sample.kinetic_energy.end(), field));
    for (const std::complex<double>& mode : sample.modes)
        row.insert(row.end(), {mode.real(), mode.imag(), std::abs(mode)});
    row.insert(row.end(), sample.diagnostics.begin(), sample.diagnostics.end());
    return row;
}

Column column_of(const particles::LedgerEntry& entry, const particles::Deck& deck) {
    const UnitNames names = unit_names(deck.si, deck.dimensions);
    const particles::Units si = deck.units_in_si();
    const double weight = si.weight(deck.dimensions);
    switch (entry.dimension) {
        case particles::Dimension::number: return {entry.name, names.number, weight};
        case particles::Dimension::charge: return {entry.name, names.charge, si.charge * weight};
        case particles::Dimension::energy: return {entry.name, names.energy, si.energy() * weight};
        case particles::Dimension::electric: return {entry.name, names.electric, si.electric()};
        case particles::Dimension::magnetic: return {entry.name, names.magnetic, si.magnetic()};
        case particles::Dimension::length: return {entry.name, names.length, si.length};
        case particles::Dimension::momentum: break;
    }
    return {entry.name, "1"};
}

}  // namespace

std::vector<Column> history_columns(const particles::Deck& deck) {
    const UnitNames names = unit_names(deck.si, deck.dimensions);
    const particles::Units si = deck.units_in_si();
    std::vector<Column> columns{{"time", names.time, si.time}};
    const auto add_energy = [&](const std::string& name) {
        columns.push_back({name, names.energy, si.energy() * si.weight(deck.dimensions)});
    };
    for (const char* name : {"field_energy", "electric_energy", "magnetic_energy"}) add_energy(name);
    for (const particles::Species& species : deck.species) add_energy("kinetic_energy." + species.name);
    add_energy("total_energy");
    for (const particles::Mode& mode : deck.output.modes) {
        const bool electric = mode.name.starts_with('E');
        for (const char* part : {".real", ".imag", ".abs"}) {
            columns.push_back({mode.name + part, electric ? names.electric : names.magnetic,
                               electric ? si.electric() : si.magnetic()});
        }
    }
    for (const particles::LedgerEntry& entry : particles::ledger_entries(deck))
        columns.push_back(column_of(entry, deck));
    return columns;
}

History tabulate(std::span<const PlasmaSample> samples) {
    TRINE_ASSERT(!samples.empty());
    History history;
    for (const PlasmaSample& sample : samples) {
        const std::vector<double> row = row_of(sample);
        history.step.push_back(sample.step);
        history.values.resize(row.size());
        for (std::size_t i = 0; i < row.size(); ++i) history.values[i].push_back(row[i]);
    }
    return history;
}

void create_history(const hdf5::Object& file, std::span<const Column> columns, std::size_t rows) {
    file.create_dataset<std::int64_t>("step", {rows}).set_attribute("units", "1");
    for (const Column& column : columns) {
        const hdf5::Object dataset = file.create_dataset<double>(column.name, {rows});
        dataset.set_attribute("units", column.unit);
        dataset.set_number("unitSI", column.unit_si);
    }
}

void write_history(const hdf5::Object& file, std::span<const Column> columns, const History& history,
                   std::size_t first_row) {
    TRINE_ASSERT(history.values.size() == columns.size());
    file.open_dataset("step").write(history.step, first_row);
    for (std::size_t i = 0; i < columns.size(); ++i)
        file.open_dataset(columns[i].name).write(history.values.at(i), first_row);
}

History read_history(const hdf5::Object& file, std::span<const Column> columns) {
    History history{file.open_dataset("step").read<std::int64_t>()};
    for (const Column& column : columns) {
        const std::size_t rows = history.values.emplace_back(file.open_dataset(column.name).read<double>()).size();
        if (rows != history.size())
            throw make_error("/{} has {} rows, and should have {}", column.name, rows, history.size());
    }
    return history;
}

}  // namespace trine::engine
