// A deck's toroidal numbers, one after another, into a run folder.
#pragma once

#include "engine/run/run_loop.h"
#include "engine/tokamak/tokamak_writer.h"
#include "foundation/stopwatch.h"

namespace trine::engine {

/// The first rank claims the folder, begins and records each number in the deck's order, and concludes. The others
/// serve.
class ModeScan {
public:
    /// Hears what is doubtful about a toroidal number, beyond the estimate's warnings.
    using Warn = std::function<void(const std::string&)>;

    /// Unless it resumes, it sets up the first number. So if that fails, an earlier run is kept.
    ModeScan(std::shared_ptr<const tokamak::Deck> deck, std::vector<std::string> estimate_warnings, Device& device,
             RunTarget target, Ranks& ranks, Warn warn);

    /// Returns false if the run there is complete already.
    bool claim();
    /// Returns false if an earlier process took all its steps, so that there is nothing to record.
    bool begin(int n);
    RunProgress record(int n, Supervisor& supervisor);
    /// Of the modes that there are. It may follow an error.
    void save_spectrum();
    /// Saves that, and marks the run as complete if every mode is finished.
    void conclude();

    void serve();

    [[nodiscard]] const std::vector<ModeRecord>& modes() const { return writer_->modes(); }
    /// The modes that have taken all their steps.
    [[nodiscard]] std::size_t finished() const;
    [[nodiscard]] double seconds() const { return watch_.seconds(); }
    [[nodiscard]] std::uintmax_t bytes() { return writer_->claim().bytes(); }

private:
    void set_up(int n);

    std::shared_ptr<const tokamak::Deck> deck_;
    std::vector<std::string> estimate_warnings_;
    Device& device_;
    RunTarget target_;
    Ranks& ranks_;
    Warn warn_;
    Stopwatch watch_;
    std::unique_ptr<tokamak::Simulation> simulation_;
    std::unique_ptr<TokamakWriter> writer_;
};

}  // namespace trine::engine
