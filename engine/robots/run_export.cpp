#include "engine/robots/run_export.h"

#include "engine/output/export.h"
#include "engine/output/provenance.h"
#include "engine/robots/earlier_settings.h"
#include "foundation/text/csv_field.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

/// Copies one of the run's inputs, which is an export's first frame if the checksum says so.
void copy_input(const hdf5::Object& from, const std::string& name, const Json& checksum, const hdf5::Object& to) {
    const hdf5::Object dataset = from.open_dataset(name);
    hdf5::Shape shape = dataset.shape();
    std::vector<float> values = dataset.read<float>();
    if (checksum != Checksum().add(values).text() && shape.size() > 1 && shape[0] > 0) {
        values.resize(values.size() / shape[0]);
        shape.erase(shape.begin());
    }
    if (checksum != Checksum().add(values).text()) throw make_error("/{} has changed", name);
    to.create_dataset<float>(name, shape).write(values);
}

/// Adds the parameters, and those other inputs that the frames lack, so that the export replays.
void export_inputs(const RunReader& run, const hdf5::Object& file, Console& console) {
    Json checksums = run.manifest().inputs.value("inputs", Json());
    if (!checksums.is_object()) return;
    for (const Series& series : run.manifest().series) checksums.erase(series.name);
    if (checksums.empty()) return;

    const fs::path source = held_inputs_file_of(run.stored());
    try {
        const hdf5::Object inputs = hdf5::Object::open_file(source);
        for (const auto& [name, checksum] : checksums.items()) copy_input(inputs, name, checksum, file);
    } catch (const Error& error) {
        if (run.stored().has_copy(inputs_copy)) throw;  // else the run is of version 1, which kept no copy
        console.say("warning: the export will not replay exactly without the run's inputs, {}: {}", source.string(),
                    error.what());
    }
}

void export_hdf5(const RunReader& run, const hdf5::Object& file, ProgressBar& progress) {
    create_datasets(file, run.manifest(), run.frame_count());
    std::size_t done = 0;
    run.read([&](const Frames& frames) {
        write_frames(file, run.manifest(), frames, done);
        progress.show(done += frames.size());
    });
}

std::string csv_header(const Manifest& manifest) {
    std::string header = "time,step,world,status";
    for (const Series& series : manifest.series) {
        for (std::size_t i = 0; i < series.per_world(); ++i) {
            const std::string item = series.items ? (*series.items)[i / series.names.size()] + '.' : "";
            header += ',' + csv_field(series.name + '.' + item + series.names[i % series.names.size()]);
        }
    }
    return header + '\n';
}

/// A row for each frame and world. Floats take the fewest digits that read back exactly.
std::string csv_rows(const Manifest& manifest, const Frames& frames) {
    std::string text;
    const auto out = std::back_inserter(text);
    for (std::size_t row = 0; row < frames.status.size(); ++row) {
        const std::size_t frame = row / manifest.worlds;
        fmt::format_to(out, "{:.15g},{},{},{}", frames.time[frame], frames.step[frame], row % manifest.worlds,
                       frames.status[row]);
        for (std::size_t s = 0; s < manifest.series.size(); ++s) {
            const std::size_t n = manifest.series[s].per_world();
            for (const float value : std::span(frames.values[s]).subspan(row * n, n)) fmt::format_to(out, ",{}", value);
        }
        text += '\n';
    }
    return text;
}

void export_csv(const RunReader& run, const Descriptor& file, ProgressBar& progress) {
    file.append(csv_header(run.manifest()));
    std::size_t done = 0;
    run.read(
        [&](const Frames& frames) {
            file.append(csv_rows(run.manifest(), frames));
            progress.show(done += frames.size());
        },
        Images::skipped);
}

}  // namespace

void export_run(const RunReader& run, const fs::path& file, Console& console) {
    const std::unique_ptr<ProgressBar> progress = console.progress_bar(run.frame_count(), "frame");
    const auto write_hdf5 = [&](const hdf5::Object& exported) {
        export_inputs(run, exported, console);
        export_hdf5(run, exported, *progress);
    };
    publish_export(run.stored(), run.summary().has_value(), file,
                   {write_hdf5, [&](const Descriptor& table) { export_csv(run, table, *progress); }});
}

}  // namespace trine::engine
