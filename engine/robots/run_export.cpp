#include "engine/robots/run_export.h"

#include <fcntl.h>

#include "engine/output/export.h"
#include "engine/output/provenance.h"
#include "foundation/text/csv_field.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using Progress = std::function<void(std::size_t)>;

void export_hdf5(const RunReader& run, const fs::path& path, const Progress& progress) {
    hdf5::Object file = hdf5::Object::create_file(path, storage_of(run.json()));
    write_provenance(file, run.json());
    create_datasets(file, run.manifest(), run.frame_count());
    file.set_attribute("complete", std::int64_t(run.summary().has_value()));
    std::size_t done = 0;
    run.read([&](const Frames& frames) {
        write_frames(file, run.manifest(), frames, done);
        progress(done += frames.size());
    });
    file.close();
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

void export_csv(const RunReader& run, const fs::path& path, const Progress& progress) {
    const Descriptor file(path, O_WRONLY | O_CREAT | O_TRUNC);
    file.append(csv_header(run.manifest()));
    std::size_t done = 0;
    run.read(
        [&](const Frames& frames) {
            file.append(csv_rows(run.manifest(), frames));
            progress(done += frames.size());
        },
        Images::skipped);
}

}  // namespace

void export_run(const RunReader& run, const fs::path& file, const Progress& progress) {
    const bool csv = export_format(file) == ExportFormat::csv;
    if (run.owns(file)) throw name_belongs_to_run(file);
    if (csv)
        return publish_table(file, run.json(),
                             [&](const fs::path& temporary) { export_csv(run, temporary, progress); });
    publish(file, [&](const fs::path& temporary) { export_hdf5(run, temporary, progress); });
}

}  // namespace trine::engine
