// Reading a plasma's run, which may be going on, or have been killed.
#pragma once

#include "engine/plasma/history.h"

namespace trine::engine {

/// The run as it was when this was made or refreshed.
class PlasmaReader {
public:
    /// What readers need of the settings.
    struct Outline {
        bool si = false;
        double dt = 0;
        std::vector<int> cells;                      ///< [axis]
        std::vector<std::string> fields, particles;  ///< that the snapshots hold
        /// Those species again, with any of one charge and mass together, such as the beams of a plasma. Tracers stay
        /// apart.
        std::vector<std::vector<std::string>> kinds;
    };

    /// Throws InputError if the folder is not a plasma's run, or lacks a part of its history.
    explicit PlasmaReader(std::filesystem::path folder);

    /// Takes in the files that have appeared since, and returns whether there were any.
    bool refresh();

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    [[nodiscard]] const Json& manifest() const { return manifest_; }
    [[nodiscard]] const Outline& outline() const { return outline_; }
    /// Only a complete run has one.
    [[nodiscard]] const std::optional<Json>& summary() const { return summary_; }
    /// The steps of those that are there. People delete snapshots to make room.
    [[nodiscard]] const std::vector<std::uint64_t>& snapshots() const { return snapshots_; }
    /// The first is the time.
    [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }

    /// Visits the history in order, one file's worth at a time.
    void read(const std::function<void(const History&)>& visit) const;
    /// The same, without the files that end before that row.
    void read_from(std::size_t row, const std::function<void(const History&)>& visit) const;

private:
    void read_outline();
    void list_history(std::size_t promised);

    std::filesystem::path folder_;
    Json manifest_;
    Outline outline_;
    std::optional<Json> summary_;
    std::vector<std::uint64_t> snapshots_;
    std::vector<Column> columns_;
    std::vector<std::size_t> firsts_;  // of each file's rows
    std::size_t steps_ = 0, rows_ = 0;
};

}  // namespace trine::engine
