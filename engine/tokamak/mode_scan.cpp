#include "engine/tokamak/mode_scan.h"

#include "engine/run/rank_commands.h"
#include "engine/run/run_loop.h"
#include "foundation/assert.h"
#include "foundation/stopwatch.h"

namespace trine::engine {
namespace {

std::string table_row(std::string_view n, std::string_view growth, std::string_view frequency,
                      std::string_view remark) {
    return fmt::format("{:>5}  {:>18}  {:>18}{}{}", n, growth, frequency, remark.empty() ? "" : "  ", remark);
}

std::string table_row(const ModeRecord& mode) {
    const auto with_error = [](double value, double error) {
        if (std::isnan(value)) return std::string("-");
        return fmt::format("{:.4f} +- {:6}", value, std::isnan(error) ? "?" : fmt::format("{:.4f}", error));
    };
    const GyrokineticFit& fit = mode.fit;
    return table_row(std::to_string(mode.n), mode.n == 0 ? "-" : with_error(fit.growth_rate, fit.growth_rate_error),
                     with_error(fit.frequency, fit.frequency_error),
                     fit.residual_flow ? fmt::format("residual flow {:.4f}", *fit.residual_flow) : "");
}

/// The first rank's part. A custom command tells the workers to set up the toroidal number that it carries.
class ModeScan {
public:
    ModeScan(const TokamakInputs& inputs, std::shared_ptr<Device> device, Ranks& ranks, Console& console)
        : inputs_(inputs),
          numbers_(inputs.deck->gyrokinetic->toroidal_numbers),
          device_(std::move(device)),
          ranks_(ranks),
          console_(console) {}

    void run(const RunTarget& target) {
        // Setting up may fail, and must do so before an earlier run is overwritten.
        if (target.existing != ExistingRun::resume) set_up(numbers_.front());
        console_.defer_interruptions();
        OutputFolder& output =
            output_.emplace(target, tokamak_format, inputs_.manifest(device_->info(), ranks_.size()), inputs_.kept());
        if (report_if_complete(output, console_)) return;
        writer_ = std::make_shared<TokamakWriter>(output, inputs_);

        console_.write_result(table_row("n", "growth (v_th/R0)", "frequency", ""));
        try {
            for (const int n : numbers_) {
                if (!writer_->adopt_finished_mode(n)) run_mode(n);
                console_.write_result(table_row(writer_->modes().back()));
                if (console_.stop_requested()) break;
            }
        } catch (const Error&) {
            save_spectrum();
            throw;
        }
        finish();
    }

private:
    void set_up(int n) {
        broadcast_command(ranks_, {RankCommand::custom, n});
        simulation_ = std::make_unique<ModeSimulation>(inputs_, n, device_, ranks_);
        for (const std::string& warning : simulation_->solver().warnings()) {
            const auto was_given = [&](const std::string& given) { return given.ends_with(warning); };
            if (std::ranges::none_of(inputs_.warnings, was_given)) console_.say("warning: {}", about_mode(n, warning));
        }
    }

    void run_mode(int n) {
        if (!simulation_) set_up(n);
        const std::unique_ptr<ModeSimulation> simulation = std::move(simulation_);  // two might not fit on the device
        TRINE_ASSERT(simulation->n() == n);
        ModeRecorder recorder(*simulation, writer_);
        run_loop(*simulation, recorder, writer_->output(), console_, about_mode(n, ""));
        broadcast_command(ranks_, {RankCommand::exit});
    }

    void save_spectrum() {
        for (const ModeRecord& mode : writer_->modes()) {
            if (!mode.fit.warning.empty()) console_.say("warning: {}", about_mode(mode.n, mode.fit.warning));
        }
        if (writer_->output().is_writable()) writer_->save_spectrum();
    }

    void finish() {
        OutputFolder& output = writer_->output();
        const std::vector<ModeRecord>& modes = writer_->modes();
        const auto last_step = [](const ModeRecord& mode) { return mode.history.back().step; };
        const std::size_t finished = std::ranges::count(modes, inputs_.deck->steps, last_step);
        const bool is_complete = finished == numbers_.size();
        if (is_complete) output.reopen();  // no mode has done so if the folder had them all
        save_spectrum();
        if (is_complete) output.finish({{"seconds", watch_.seconds()}, {"spectrum", describe(modes)}});

        if (!is_complete && finished == modes.size()) {
            console_.say("Interrupted before n = {}; the same command with --resume goes on from there",
                         numbers_[finished]);
        }
        console_.say("Took {:.3g} s with set-up and recording", watch_.seconds());
        console_.say("Wrote {}: {}, {}", output.folder().string(), counted(modes.size(), "toroidal number"),
                     rounded(double(output.bytes()), "B"));
    }

    const TokamakInputs& inputs_;
    const std::vector<int>& numbers_;
    std::shared_ptr<Device> device_;
    Ranks& ranks_;
    Console& console_;
    Stopwatch watch_;
    std::unique_ptr<ModeSimulation> simulation_;  // set up, and not yet run
    std::optional<OutputFolder> output_;
    std::shared_ptr<TokamakWriter> writer_;
};

}  // namespace

void run_mode_scan(const TokamakInputs& inputs, const std::shared_ptr<Device>& device, const RunTarget& target,
                   Ranks& ranks, Console& console) {
    if (ranks.is_root()) return ModeScan(inputs, device, ranks, console).run(target);

    console.defer_interruptions();
    for (RankCommand next = receive_command(ranks); next.type == RankCommand::custom; next = receive_command(ranks)) {
        ModeSimulation simulation(inputs, int(next.number), device, ranks);
        run_worker(simulation);
    }
}

}  // namespace trine::engine
