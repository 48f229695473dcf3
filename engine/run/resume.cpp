#include "engine/run/resume.h"

#include "foundation/assert.h"

namespace trine::engine {
namespace {

// Newest first, so that a crash on the way leaves a shorter run with no gap.
void set_aside_from(OutputFolder& output, const std::vector<OutputFile>& files, std::int64_t next_step) {
    for (auto file = files.rbegin(); file != files.rend(); ++file) {
        if (file->last_step < next_step) continue;
        if (!file->index.empty()) std::filesystem::remove(output.folder() / file->index);
        if (file->first_step >= next_step) {
            output.set_aside(file->name);
        } else {
            TRINE_ASSERT(file->write_prefix != nullptr);
            output.set_aside(file->name, [&](const hdf5::Object& prefix) { file->write_prefix(prefix, next_step); });
        }
    }
}

}  // namespace

void resume_output(OutputFolder& output, Recorder& recorder, std::int64_t next_step) {
    TRINE_ASSERT(output.resumes() && next_step >= 0);
    const SavedOutput saved = recorder.saved_output(next_step);

    std::int64_t reached = next_step - 1;
    for (const OutputFile& file : saved.files) reached = std::max(reached, file.last_step);
    output.require_not_shortened(reached);
    if (!saved.missing.empty())
        throw input_error("cannot resume {}: {} is missing", output.folder().string(), saved.missing.string());

    if (!output.is_reproducible()) set_aside_from(output, saved.files, next_step);
    recorder.begin();
    output.reopen();
}

}  // namespace trine::engine
