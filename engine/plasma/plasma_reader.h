// Reads a plasma's run, which may be in progress, or have been killed.
#pragma once

#include <map>

#include "engine/output/stored_run.h"
#include "engine/plasma/history.h"
#include "engine/plasma/plasma_files.h"

namespace trine::engine {

/// The run as it was when this was constructed or refreshed.
class PlasmaReader {
public:
    /// The settings that are needed to read and plot the run.
    struct PlasmaLayout {
        bool si = false;
        double dt = 0;
        std::vector<int> cells;                      ///< [axis]
        std::vector<std::string> fields, particles;  ///< that the snapshots hold
        /// Those species, grouped by charge, mass and peak density, so that the equal beams of one plasma are plotted
        /// together. Each tracer species is its own group.
        std::vector<std::vector<std::string>> kinds;
        std::map<std::string, std::vector<std::string>> histograms;  ///< the formulas of each one's axes
    };

    /// Throws InputError if the folder is not a plasma's run, or lacks a part of its history.
    explicit PlasmaReader(std::filesystem::path folder);

    /// Reads the files that have appeared since, and returns whether there were any.
    bool refresh();

    [[nodiscard]] const std::filesystem::path& folder() const { return run_.folder(); }
    [[nodiscard]] const Json& manifest() const { return run_.manifest(); }
    [[nodiscard]] const StoredRun& stored() const { return run_; }
    [[nodiscard]] const PlasmaLayout& layout() const { return layout_; }
    /// Only a complete run has one.
    [[nodiscard]] const std::optional<Json>& summary() const { return summary_; }
    /// The steps of the snapshots that exist. Users may delete some to make room.
    [[nodiscard]] const std::vector<std::uint64_t>& snapshots() const { return snapshots_; }
    /// The history's columns. The first is the time.
    [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }

    /// Visits the history in order, one file's worth at a time.
    void read(const std::function<void(const History&)>& visit) const;
    /// The same, without the files that end before that row.
    void read_from(std::size_t row, const std::function<void(const History&)>& visit) const;

private:
    void read_layout();
    void list_history(std::size_t expected);

    StoredRun run_;
    PlasmaLayout layout_;
    std::optional<Json> summary_;
    std::vector<std::uint64_t> snapshots_;
    std::vector<Column> columns_;
    std::vector<std::size_t> first_rows_;  // the first row of each history file
    std::size_t steps_ = 0, rows_ = 0;
};

}  // namespace trine::engine
