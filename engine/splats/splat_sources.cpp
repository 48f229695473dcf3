#include "engine/splats/splat_sources.h"

#include "splatting/formats/notes.h"
#include "splatting/formats/recognise.h"
#include "splatting/origin.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

void add_still(splatting::Rasteriser& rasteriser, const fs::path& path, const LoadOptions& options, SplatSources& all) {
    SplatFile file = load_splats(path, options);
    if (rasteriser.set_count() == 0) all.origin = file.splats.origin;
    file.splats.origin -= all.origin;
    splatting::move_origin(file.splats, Eigen::Vector3d::Zero());
    rasteriser.add(file.splats);
    all.format = file.format;
    all.count += file.splats.size();
    all.degree = std::max(all.degree, file.splats.degree);
    all.antialiased = file.splats.antialiased;
    std::ranges::copy(splatting::subject_of(file.splats), back_inserter(all.subject));
    std::ranges::copy(splatting::notes_on(file, path), back_inserter(all.notes));
}

void add_generator(splatting::Rasteriser& rasteriser, const fs::path& path, TimeRange times, SplatSources& all) {
    const GeneratorFile file = load_generator(path);
    splatting::SplatSet& set = rasteriser.set(rasteriser.add({}));
    set.generator = file.generator;
    std::ranges::copy(set.subject(times), back_inserter(all.subject));
    all.format = file.format;
    all.count += file.count;
    all.degree = std::max(all.degree, set.target.degree());
    all.antialiased = set.target.splats().drawable().antialiased;
    all.moves = all.moves || file.moves;
    all.frames = std::max(all.frames, file.frames);
    all.background = all.background.cwiseMax(file.background);
    std::ranges::copy(splatting::notes_on(file, path), back_inserter(all.notes));
}

}  // namespace

SplatSources add_files(splatting::Rasteriser& rasteriser, std::span<const fs::path> paths, TimeRange times,
                       const LoadOptions& options) {
    SplatSources all;
    for (const fs::path& path : paths) {
        splatting::holds_generator(path) ? add_generator(rasteriser, path, times, all)
                                         : add_still(rasteriser, path, options, all);
    }
    return all;
}

}  // namespace trine::engine
