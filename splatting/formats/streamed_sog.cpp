// PlayCanvas's streamed SOG. Its lod-meta.json has a tree of boxes. For each level of detail, a leaf names a range of
// the splats in one of several SOGs, the chunks.
#include <fmt/ranges.h>

#include <map>

#include "foundation/text/decimal.h"
#include "splatting/arrays.h"
#include "splatting/formats/json.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/recognise.h"

namespace trine::splatting {
namespace {

struct SplatRange {
    std::size_t first, count;
};

using RangesByChunk = std::map<std::string, std::vector<SplatRange>>;
using Levels = std::map<int, RangesByChunk>;

void add_leaf(const Json& lods, const Json& chunk_names, Levels& levels) {
    if (!lods.is_object()) throw input_error("'lods' must be an object");
    for (const auto& [key, range] : lods.items()) {
        const std::optional<int> level = parse_number<int>(key);
        if (level.value_or(-1) < 0) throw input_error("{} is not a level of detail", excerpt(key));
        const std::size_t chunk = count_member(range, "file");
        if (chunk >= chunk_names.size() || !chunk_names[chunk].is_string())
            throw input_error("'filenames' has no name for file {}", chunk);
        levels[*level][chunk_names[chunk]].push_back({count_member(range, "offset", 0), count_member(range, "count")});
    }
}

Levels levels_of(const Json& meta) {
    Levels levels;
    for (std::vector<const Json*> nodes{&member(meta, "tree")}; !nodes.empty();) {
        const Json& node = *nodes.back();
        nodes.pop_back();
        if (node.contains("lods")) add_leaf(node["lods"], array_member(meta, "filenames"), levels);
        for (const Json& child : optional_list(node, "children")) nodes.push_back(&child);
    }
    if (levels.empty()) throw input_error("its tree has no splats");
    return levels;
}

/// People often fetch only one level of a large capture.
int finest_present(const Levels& levels, const std::filesystem::path& folder) {
    const auto is_present = [&](const auto& chunk) {
        std::error_code ignored;
        return std::filesystem::exists(folder / chunk.first, ignored);
    };
    const auto found =
        std::ranges::find_if(levels, [&](const auto& level) { return std::ranges::all_of(level.second, is_present); });
    return (found != levels.end() ? found : levels.begin())->first;
}

/// With no ranges, it keeps all the chunk's splats.
Splats read_chunk(const std::filesystem::path& folder, const std::string& name, std::span<const SplatRange> ranges,
                  SplatFile& whole) {
    try {
        const InputFile input(companion_path(folder, name));
        SplatFile chunk = recognise(input) == FileKind::sog_zip ? read_sog_zip(input) : read_sog_meta(input);
        for (const std::string& note : chunk.notes) add_note(whole, note);
        const std::size_t size = chunk.splats.size();
        std::vector<bool> wanted(size, ranges.empty());
        for (const auto [first, count] : ranges) {
            if (first > size || count > size - first)
                throw input_error("it has {} splats, and the tree wants {} from number {}", size, count, first);
            std::fill_n(wanted.begin() + std::ptrdiff_t(first), count, true);
        }
        keep_if(chunk.splats, [&](std::size_t i) -> bool { return wanted[i]; });
        return std::move(chunk.splats);
    } catch (const InputError& cause) {
        throw input_error("{}: {}", name, cause.what());
    }
}

}  // namespace

SplatFile read_streamed_sog(const InputFile& file, std::optional<int> level) {
    const std::filesystem::path folder = file.path().parent_path();
    const Json meta = parse_json(file.read_all());
    const Levels levels = levels_of(meta);
    std::vector<int> numbers;
    for (const auto& each : levels) numbers.push_back(each.first);
    const int chosen = level ? *level : finest_present(levels, folder);
    if (!levels.contains(chosen))
        throw input_error("it has no level of detail {}, but only {}", chosen, fmt::join(numbers, ", "));

    SplatFile whole{.format = fmt::format("streamed SOG, level {}", chosen)};
    if (!level && chosen != numbers.front())
        add_note(whole, fmt::format("files of its finer levels are missing, so level {} is read", chosen));
    std::vector<Splats> parts;
    for (const auto& [name, ranges] : levels.at(chosen)) parts.push_back(read_chunk(folder, name, ranges, whole));
    if (meta.contains("environment") && !meta["environment"].is_null())
        parts.push_back(read_chunk(folder, text_member(meta, "environment"), {}, whole));
    whole.splats = merge(std::move(parts));
    return whole;
}

}  // namespace trine::splatting
