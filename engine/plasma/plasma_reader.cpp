#include "engine/plasma/plasma_reader.h"

#include "engine/output/json.h"
#include "engine/output/provenance.h"

namespace trine::engine {

namespace fs = std::filesystem;

namespace {

std::vector<std::vector<std::string>> group_alike(const Json& all, const Json& peak_densities,
                                                  const std::vector<std::string>& wanted) {
    std::vector<Json> traits;
    std::vector<std::vector<std::string>> kinds;
    for (std::size_t s = 0; s < all.size(); ++s) {
        const Json &species = all.at(s), peak = s < peak_densities.size() ? peak_densities.at(s) : Json();
        const std::string name = species.at("name");
        if (std::ranges::count(wanted, name) == 0) continue;
        const Json own =
            species.at("tracer") ? Json(name) : Json::array({species.at("charge"), species.at("mass"), peak});
        const auto kind = std::size_t(std::ranges::find(traits, own) - traits.begin());
        if (kind == kinds.size()) {
            traits.push_back(own);
            kinds.emplace_back();
        }
        kinds[kind].push_back(name);
    }
    return kinds;
}

}  // namespace

PlasmaReader::PlasmaReader(fs::path folder) : run_(std::move(folder), plasma_format) {
    steps_ = run_.read_manifest([&](const Json& manifest) {
        read_layout();
        return read_count<std::int64_t>(manifest.at("settings").at("steps"));
    });
    refresh();
}

bool PlasmaReader::refresh() {
    if (summary_) return false;
    const std::pair known(snapshots_.size(), rows_);
    // The summary is written last, so if it exists, the whole history exists too.
    summary_ = run_.read_summary();
    snapshots_ = snapshot_files.numbers_in(folder());
    list_history(summary_ ? steps_ + 1 : 0);
    return summary_ || known != std::pair(snapshots_.size(), rows_);
}

void PlasmaReader::read_layout() {
    const Json& settings = run_.settings();
    layout_ = {settings.at("units") == "SI", settings.at("dt"), read_counts<int>(settings.at("cells")),
               settings.at("output_fields"), settings.at("output_particles")};
    layout_.kinds = group_alike(settings.at("species"), manifest().value("peak_densities", Json()), layout_.particles);
    for (const Json& histogram : settings.value("histograms", Json::array())) {
        const std::size_t axes = (layout_.histograms[histogram.at("name")] = histogram.at("axes")).size();
        if (axes != 1 && axes != 2) throw make_error("a histogram has {} axes", axes);
    }
    for (const Json& column : manifest().at("history"))
        columns_.push_back({column.at("name"), column.at("unit"), column.at("unit_si")});
    const std::vector<int>& cells = layout_.cells;
    if (cells.empty() || cells.size() > 3 || std::ranges::min(cells) < 1 || !(layout_.dt > 0) || columns_.empty())
        throw make_error("its grid, step or history is impossible");
}

void PlasmaReader::list_history(std::size_t expected) {
    const std::vector<std::uint64_t> listed = history_files.numbers_in(folder());
    while (rows_ < expected || (!listed.empty() && listed.back() >= rows_)) {
        const fs::path name = history_files.name(rows_), file = folder() / name;
        if (!fs::exists(file)) throw input_error("{} is missing", file.string());
        const std::size_t count = run_.read_file(
            name, [](const hdf5::Object& history) { return history.open_dataset("step").shape().at(0); });
        if (count == 0) throw input_error("cannot read {}: it has no steps", file.string());
        first_rows_.push_back(rows_);
        rows_ += count;
    }
}

void PlasmaReader::read(const std::function<void(const History&)>& visit) const { read_from(0, visit); }

void PlasmaReader::read_from(std::size_t row, const std::function<void(const History&)>& visit) const {
    if (row >= rows_) return;
    for (auto first = std::prev(std::ranges::upper_bound(first_rows_, row)); first != first_rows_.end(); ++first) {
        visit(run_.read_file(history_files.name(*first),
                             [&](const hdf5::Object& file) { return read_history(file, columns_); }));
    }
}

}  // namespace trine::engine
