#include "engine/scene/collider_cache.h"

#include <map>

#include "compute/device.h"
#include "foundation/atomic_files.h"
#include "foundation/user_cache.h"
#include "splatting/formats/compression.h"
#include "splatting/formats/input_file.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_cached_colliders = 32;

template <class T>
splatting::ByteView bytes_in(const std::vector<T>& values) {
    return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)};
}

/// From all that the mesh depends on, so a result has the same bits with the cache and without.
std::string collider_name(const Splats& splats, const ColliderOptions& options) {
    const DeviceInfo device = open_queue(options.device)->device().info();
    const std::hash<std::string_view> hash;
    const auto hash_of = [&](const auto& values) { return hash(splatting::as_text(bytes_in(values))); };
    const std::string key =
        fmt::format("{} {} {} {} {} {} {} {} {} {}", hash_of(splats.means), hash_of(splats.scales),
                    hash_of(splats.rotations), hash_of(splats.opacities), splats.antialiased, options.voxel.value_or(0),
                    options.has_ground, int(device.backend), device.name, TRINE_VERSION);
    return fmt::format("{:016x}.gz", hash(key));
}

// A file is a gzip stream, for the sake of its checksum: the number of vertices, the vertices, and the triangles.
constexpr std::size_t count_bytes = sizeof(std::uint32_t), element_bytes = 12,
                      max_collider_bytes = std::size_t(1) << 32;

ColliderMesh read_collider(const fs::path& path) {
    using splatting::load;
    const splatting::Bytes bytes = unpack(splatting::Codec::gzip, splatting::InputFile(path).read_all(), count_bytes,
                                          max_collider_bytes, "a collider");
    const std::size_t vertices = load<std::uint32_t>(bytes.data()),
                      elements = (bytes.size() - count_bytes) / element_bytes;
    if (vertices >= elements) throw make_error("{} is damaged", path.string());
    ColliderMesh mesh;
    for (std::size_t i = 0; i < vertices; ++i)
        mesh.vertices.emplace_back(load<std::array<float, 3>>(&bytes[count_bytes], i).data());
    for (std::size_t i = vertices; i < elements; ++i)
        mesh.triangles.push_back(load<std::array<int, 3>>(&bytes[count_bytes], i));
    return mesh;
}

void write_collider(const fs::path& path, const ColliderMesh& mesh) {
    make_folder(path.parent_path());
    UnfinishedFile file(path);
    splatting::gzip([&](splatting::ByteView packed) { file.descriptor().append(splatting::as_text(packed)); },
                    [&](const splatting::Sink& sink) {
                        sink(splatting::bytes_of(std::uint32_t(mesh.vertices.size())));
                        sink(bytes_in(mesh.vertices));
                        sink(bytes_in(mesh.triangles));
                    });
    file.publish();
}

}  // namespace

ColliderMesh cached_collider(const Splats& splats, const ColliderOptions& options) {
    const fs::path folder = user_cache_folder("colliders");
    if (folder.empty()) return make_collider(splats, options);
    const fs::path file = folder / collider_name(splats, options);
    try {
        if (fs::exists(file)) return read_collider(file);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is made again
    }
    ColliderMesh mesh = make_collider(splats, options);
    try {
        write_collider(file, mesh);
        remove_oldest_files(folder, max_cached_colliders);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the folder may be read-only or full
    }
    return mesh;
}

}  // namespace trine::engine
