#include "engine/training/history.h"

#include "engine/training/training_files.h"
#include "foundation/rounding.h"

namespace trine::engine {
namespace {

constexpr std::size_t smoothing_steps = 100, exposure_values = 12;

template <class Stored, class Row, class Member>
void write_column(const hdf5::Object& file, const char* name, const std::vector<Row>& rows, Member Row::*member) {
    std::vector<Stored> values;
    for (const Row& row : rows) values.push_back(Stored(row.*member));
    file.create_dataset<Stored>(name, {values.size()}).write(values);
}

/// The first column sets the number of rows.
template <class Row, class Member>
void read_column(const hdf5::Object& file, const char* name, std::vector<Row>& rows, Member Row::*member) {
    const std::vector<Member> values = file.open_dataset(name).read<Member>();
    if (rows.empty()) rows.resize(values.size());
    if (values.size() != rows.size())
        throw make_error("/{} has {} values, and should have {}", name, values.size(), rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].*member = values[i];
}

/// Photos differ far more than steps do, so each point is the mean of some steps.
plots::Line smoothed(const std::vector<TrainingSample>& samples, float TrainingSample::*member) {
    constexpr std::size_t most_points = 300, fewest_steps = 20;
    const std::size_t width =
        std::max(divide_up(samples.size(), most_points), std::min(fewest_steps, samples.size() / fewest_steps + 1));
    plots::Line line{.colour = plots::line_colour(0)};
    for (std::size_t first = 0; first + width <= samples.size(); first += width) {
        double sum = 0;
        for (const TrainingSample& sample : std::span(samples).subspan(first, width)) sum += sample.*member;
        line.x.push_back(double(first) + double(width) / 2);
        line.y.push_back(sum / double(width));
    }
    return line;
}

plots::Plot plot_of(const char* name, const char* unit, std::vector<plots::Line> lines, int total_steps) {
    plots::Range range;
    for (const plots::Line& line : lines) range.include(plots::range_of(line.y));
    if (range.empty()) range = {0, 1};
    return {.x = {"step", {}, {0, std::max(double(total_steps), 1.0)}},
            .y = {name, {unit}, range.padded(0.05)},
            .lines = std::move(lines)};
}

}  // namespace

void write_history(const hdf5::Object& file, const TrainingHistory& history) {
    write_column<float>(file, "loss", history.samples, &TrainingSample::loss);
    write_column<float>(file, "psnr", history.samples, &TrainingSample::psnr);
    write_column<std::int64_t>(file, "held_out/step", history.evaluations, &Evaluation::step);
    write_column<double>(file, "held_out/psnr", history.evaluations, &Evaluation::psnr);
    write_column<double>(file, "held_out/ssim", history.evaluations, &Evaluation::ssim);
    file.create_dataset<float>("exposure", {history.exposures.size() / exposure_values, 3, 4}).write(history.exposures);
}

TrainingHistory read_training_history(const StoredRun& run) {
    if (!std::filesystem::exists(run.folder() / training_history_file) && !run.read_summary()) return {};
    return run.read_file(training_history_file, [](const hdf5::Object& file) {
        TrainingHistory history{.exposures = file.open_dataset("exposure").read<float>()};
        if (history.exposures.size() % exposure_values != 0) throw make_error("/exposure does not have 3 x 4 matrices");
        read_column(file, "loss", history.samples, &TrainingSample::loss);
        read_column(file, "psnr", history.samples, &TrainingSample::psnr);
        read_column(file, "held_out/step", history.evaluations, &Evaluation::step);
        read_column(file, "held_out/psnr", history.evaluations, &Evaluation::psnr);
        read_column(file, "held_out/ssim", history.evaluations, &Evaluation::ssim);
        return history;
    });
}

std::string to_csv(const TrainingHistory& history) {
    std::string text = "step,loss,psnr,held_out_psnr,held_out_ssim\n";
    auto evaluation = history.evaluations.begin();
    for (std::size_t step = 1; const TrainingSample& sample : history.samples) {
        while (evaluation != history.evaluations.end() && evaluation->step < double(step)) ++evaluation;
        const bool is_evaluated = evaluation != history.evaluations.end() && evaluation->step == double(step);
        text += fmt::format("{},{},{},{}\n", step++, sample.loss, sample.psnr,
                            is_evaluated ? fmt::format("{},{}", evaluation->psnr, evaluation->ssim) : ",");
    }
    return text;
}

TrainingSample recent_mean(std::span<const TrainingSample> samples) {
    const std::span<const TrainingSample> recent = samples.last(std::min(samples.size(), smoothing_steps));
    TrainingSample sum{};
    for (const TrainingSample& sample : recent) sum = {sum.loss + sample.loss, sum.psnr + sample.psnr};
    return {sum.loss / float(recent.size()), sum.psnr / float(recent.size())};
}

std::vector<plots::Plot> training_plots(const TrainingHistory& history, int total_steps) {
    std::vector<plots::Line> psnr{smoothed(history.samples, &TrainingSample::psnr)};
    if (!history.evaluations.empty()) {
        psnr.front().name = "training";
        plots::Line& held_out = psnr.emplace_back(plots::Line{.name = "held out", .colour = plots::line_colour(1)});
        for (const Evaluation& evaluation : history.evaluations) {
            held_out.x.push_back(evaluation.step);
            held_out.y.push_back(evaluation.psnr);
        }
    }
    return {plot_of("loss", "", {smoothed(history.samples, &TrainingSample::loss)}, total_steps),
            plot_of("PSNR", "dB", std::move(psnr), total_steps)};
}

}  // namespace trine::engine
