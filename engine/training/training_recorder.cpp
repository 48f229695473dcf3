#include "engine/training/training_recorder.h"

#include <fcntl.h>

#include "engine/output/checksum.h"
#include "splatting/formats/writers.h"

namespace trine::engine {

// Nothing counts as missing, since a checkpoint holds the whole history.
SavedOutput TrainingRecorder::saved_output(std::int64_t /*next_step*/) const {
    SavedOutput saved;
    if (!std::filesystem::exists(output_.folder() / training_history_file)) return saved;
    const std::int64_t step = std::ssize(read_training_history(output_.stored()).samples);
    for (const char* name : {training_history_file, trained_splats_file}) {
        if (std::filesystem::exists(output_.folder() / name)) saved.files.push_back({name, step, step});
    }
    return saved;
}

void TrainingRecorder::record() {
    if (simulation_.is_record_due()) save_history(simulation_.history());
}

void TrainingRecorder::finish(const std::optional<RunProgress>& progress) {
    const TrainingHistory history = simulation_.history();
    const Splats splats = simulation_.splats();
    save_history(history);
    summary_ = {{"count", splats.size()}, {"splats_checksum", save_splats(splats)}};
    if (!history.samples.empty())
        summary_.update({{"loss", recent_mean(history.samples).loss}, {"psnr", recent_mean(history.samples).psnr}});
    if (const std::vector<PhotoScore> scores = simulation_.scores(); !scores.empty()) {
        const Evaluation mean = mean_of(scores, 0);
        summary_.update({{"held_out_psnr", mean.psnr}, {"held_out_ssim", mean.ssim}});
        for (const auto& [name, psnr, ssim] : scores)
            summary_["held_out"].push_back({{"name", name}, {"psnr", psnr}, {"ssim", ssim}});
    }
    if (progress) summary_.update({{"seconds", progress->seconds}, {"stepping_seconds", progress->stepping_seconds}});
    if (simulation_.step() == simulation_.schedule().last_step) output_.finish(summary_);
}

void TrainingRecorder::report(const RunProgress& progress, Console& console) {
    if (summary_.contains("psnr"))
        console.write_result(fmt::format("Training photos: {:.2f} dB", summary_["psnr"].get<double>()));
    if (summary_.contains("held_out")) {
        console.write_result(
            fmt::format("{}: {:.2f} dB, SSIM {:.4f}", counted(summary_["held_out"].size(), "held-out photo"),
                        summary_["held_out_psnr"].get<double>(), summary_["held_out_ssim"].get<double>()));
    }
    console.say("Took {:.3g} s for {}", progress.seconds, counted(progress.steps, "step"));
    const std::filesystem::path file = output_.folder() / trained_splats_file;
    console.say("Wrote {}: {}, {}", file.string(), counted(summary_["count"].get<std::size_t>(), "splat"),
                rounded(double(std::filesystem::file_size(file)), "B"));
    if (summary_["count"] == 0)
        console.say("warning: every splat has faded away. The photos may be blank, or wholly masked");
}

void TrainingRecorder::save_history(const TrainingHistory& history) {
    output_.save(training_history_file, [&](const hdf5::Object& file) { write_history(file, history); });
}

// The comment marks the file as the run's, so that one which an editor has saved in its place is not replaced.
std::string TrainingRecorder::save_splats(const Splats& splats) {
    Checksum checksum;
    publish(output_.folder() / trained_splats_file, [&](const std::filesystem::path& temporary) {
        const Descriptor file(temporary, O_WRONLY);
        splatting::write_commented_ply(splats, training_format.name, [&](splatting::ByteView bytes) {
            file.append(splatting::as_text(bytes));
            checksum.add(splatting::as_text(bytes));
        });
    });
    return checksum.text();
}

}  // namespace trine::engine
