// The splat files that are not PLY. Most readers here pack their input, so that a change gets past the checksums.
#include <zlib.h>
#include <zstd.h>

#include "splatting/formats/compression.h"
#include "splatting/formats/json.h"
#include "splatting/formats/spz.h"
#include "splatting/formats/uri.h"
#include "tests/fuzz/splat_support.h"
#include "tests/splatting/samples.h"
#include "tests/splatting/trained_files.h"

namespace trine::fuzz {
namespace {

using splatting::as_bytes, splatting::as_text, test::packed, test::replaced;
using Files = std::map<std::string, std::string>;
using Words = std::vector<std::uint32_t>;

/// A reader of the one file that `pack` makes.
Reader packing(const std::string& name, const std::function<std::string(const Parts&)>& pack, const Seeds& seeds) {
    return {[name, pack](const Parts& parts) { load_still(write(name, pack(parts))); }, seeds};
}

/// A file that is read as it is.
Reader plain(const std::string& name, const Seeds& seeds) {
    return packing(
        name, [](const Parts& parts) { return parts[0]; }, seeds);
}

std::string gzipped(const Parts& parts) {
    const std::filesystem::path path = write("stream.gz", "");
    gzFile file = gzopen(path.c_str(), "wb0");
    gzwrite(file, parts[0].data(), parts[0].size());
    gzclose(file);
    return contents(path);
}

std::vector<Parts> unpacked_spz() {
    constexpr std::size_t max_bytes = 4096, flags_offset = offsetof(splatting::spz::Header, flags);
    constexpr std::uint32_t frame_record = 0xADBE0003;
    const std::string own(as_text(splatting::gunzip_opening(as_bytes(saved("a.spz", 1)), max_bytes)));
    std::string extended = own + packed(Words{frame_record, 4, 1});
    extended[flags_offset] = splatting::spz::extensions_flag;
    return {{test::spz_version_1()}, {own}, {extended}};
}

/// The first part is the header, and each other one is a stream.
std::string spz_version_4(const Parts& parts) {
    constexpr std::size_t streams = 6;
    std::string table, body;
    for (std::size_t i = 1; i <= streams; ++i) {
        std::string stream(ZSTD_compressBound(parts[i].size()), '\0');
        stream.resize(ZSTD_compress(stream.data(), stream.size(), parts[i].data(), parts[i].size(), 1));
        table += packed<std::uint64_t>({stream.size(), parts[i].size()});
        body += stream;
    }
    return parts[0] + table + body;
}

/// One splat of degree 1.
std::vector<Parts> spz_streams() {
    Parts parts{"NGSP" + packed(Words{4, 1}) + packed<char>({1, 12, 0, 6}) + packed(Words{32, 0, 0, 0})};
    for (const int size : {9, 1, 3, 3, 4, 9}) parts.emplace_back(size, 'a');
    return {parts};
}

std::vector<Parts> spz_seeds() { return {{saved("a.spz", 0)}, {spz_version_4(spz_streams()[0])}}; }

/// One splat of degree 1 in one bucket. The parts are the starts of the two headers, and the data.
Parts ksplat_parts(std::uint32_t level) {
    constexpr std::size_t longest_record = 80;
    return {packed(Words{1 << 8, 1, 1, 1, 1, level, 0, 0, 0, 0, 0}), packed(Words{1, 1, 256, 1, 0, 12, 0, 0, 0, 1, 1}),
            packed(Words{1, 0, 0, 0}) + std::string(longest_record, '<')};
}

std::vector<Parts> ksplat_seeds() { return {ksplat_parts(0), ksplat_parts(1), ksplat_parts(2)}; }

std::string ksplat_file(const Parts& parts) {
    constexpr std::size_t header_size = 4096, section_size = 1024;
    std::string file = parts[0];
    file.resize(header_size);
    file += parts[1];
    file.resize(header_size + section_size);
    return file + parts[2];
}

constexpr std::array sog_names{"meta.json",  "low.webp", "high.webp",   "scales.webp",
                               "quats.webp", "sh0.webp", "labels.webp", "centroids.webp"};
static_assert(sog_names.size() <= max_parts);

Files sog_files(const Parts& parts) {
    Files files;
    for (std::size_t i = 0; i < sog_names.size(); ++i) files[sog_names[i]] = parts[i];
    return files;
}

std::vector<Parts> sog_seeds() {
    Files files = test::sog_version_1();
    std::vector<Parts> seeds(3);
    for (const char* name : sog_names) seeds[0].push_back(files[name]);
    for (const int version : {2, 3}) {
        Parts& parts = seeds[version - 1] = seeds[0];
        parts[0] = replaced(parts[0], "{", fmt::format(R"({{"version": {}, "count": 2, "model": "2dgs",)", version));
        parts[0] = replaced(parts[0], R"("mins": -0.5)", R"("bands": 1, "codebook": [0.5, null, 1])");
    }
    return seeds;
}

std::string sog_archive(const Parts& parts) { return test::zip_of(sog_files(parts)); }

void read_sog_folder(const Parts& parts) {
    std::filesystem::path folder;
    for (const auto& [name, bytes] : sog_files(parts)) folder = write("sog/" + name, bytes).parent_path();
    load_still(folder);
}

/// The part is the tree, which may name two chunks.
void read_streamed_sog(const Parts& parts) {
    static const std::string chunk = saved("a.sog", 0);
    for (const char* name : {"lod/a.sog", "lod/b.sog"}) write(name, chunk);
    load_still(write("lod/lod-meta.json", parts[0]));
}

std::string streamed_sog_seed() {
    return R"({"lodLevels": 2, "environment": "b.sog", "filenames": ["a.sog", "b.sog"], "tree": {"children": [
        {"lods": {"0": {"file": 0, "offset": 0, "count": 1}, "1": {"file": 1, "count": 1}}},
        {"children": [{"lods": {"0": {"file": 0, "offset": 1, "count": 1}}}]}]}})";
}

/// The parts are the JSON, and the buffer that it may name.
void read_gltf(const Parts& parts) {
    write("a b.bin", parts[1]);
    load_still(write("a.gltf", parts[0]));
}

std::vector<Parts> gltf_seeds() {
    const splatting::Json own = splatting::Json::parse(saved("a.gltf", 0));
    const std::string uri = own["buffers"][0]["uri"];
    const std::string buffer(as_text(splatting::decode_base64(uri.substr(uri.find(',') + 1))));
    splatting::Json placed = own;
    placed["buffers"][0]["uri"] = "a%20b.bin";
    placed["nodes"] = R"([{"children": [1], "translation": [1, 2, 3], "rotation": [0, 1, 0, 1], "scale": [1, -2, 3]},
                          {"mesh": 0, "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 1, 1, 1, 1]}])"_json;

    splatting::Json nested = placed;
    const std::string spz = saved("a.spz", 1);
    nested["buffers"][0]["byteLength"] = nested["bufferViews"][0]["byteLength"] = spz.size();
    nested["meshes"][0]["primitives"][0]["extensions"]["KHR_gaussian_splatting"] = R"({
        "colorSpace": "lin_rec709_display",
        "extensions": {"KHR_gaussian_splatting_compression_spz_2": {"bufferView": 0}}})"_json;
    return {{own.dump()}, {placed.dump(), buffer}, {nested.dump(), spz}};
}

const test::Tensors& network() {
    static const test::Tensors tensors =
        test::random_network({.cells = {2, 2, 2, 2}, .levels = 1, .features = 1, .width = 2}, 1);
    return tensors;
}

/// The parts are the trainer's settings, and the checkpoint's pickle.
void read_hexplane(const Parts& parts) {
    static const std::filesystem::path cloud = write("model/point_cloud.ply", saved("a.ply", 0));
    write("model/cfg_args", parts[0]);
    write("model/deformation.pth", test::checkpoint_of(network(), parts[1]));
    load_generator(cloud.parent_path());
}

std::vector<Parts> hexplane_seeds() {
    return {{"Namespace(no_do=False, grid_pe=0, path='a,\\'b', config={'a': [1, (2,)]})", test::pickle_of(network())}};
}

void read_pickle(const Parts& parts) { splatting::unpickle_tensors(as_bytes(parts[0])); }

/// A seed of one file.
Seeds one(const std::function<std::string()>& make) {
    return [make] { return std::vector<Parts>{{make()}}; };
}

}  // namespace

Targets splat_targets() {
    return {
        {"splat",
         {plain("a.splat", one([] { return saved("a.splat", 0); })), packing("a.ksplat", ksplat_file, ksplat_seeds)}},
        {"spz",
         {plain("a.spz", spz_seeds), packing("a.spz", gzipped, unpacked_spz),
          packing("a.spz", spz_version_4, spz_streams)}},
        {"sog",
         {plain("a.sog", one([] { return test::zip_of(test::sog_version_1()); })),
          packing("a.sog", sog_archive, sog_seeds),
          {read_sog_folder, sog_seeds},
          {read_streamed_sog, one(streamed_sog_seed)}}},
        {"gltf", {plain("a.glb", one([] { return saved("a.glb", 1); })), {read_gltf, gltf_seeds}}},
        {"4d-gs",
         {{read_hexplane, hexplane_seeds}, {read_pickle, one([] { return test::pickle_of({*network().begin()}); })}}},
    };
}

}  // namespace trine::fuzz
