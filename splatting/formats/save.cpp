#include "splatting/formats/save.h"

#include <fcntl.h>

#include "foundation/atomic_files.h"
#include "foundation/text/endings.h"
#include "splatting/checks.h"
#include "splatting/formats/recognise.h"
#include "splatting/formats/writers.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

struct Writer {
    std::string_view ending;
    Losses (*write)(const Splats&, const Sink&);
};

constexpr Writer writers[] = {{".compressed.ply", write_compressed_ply},
                              {".ply", write_ply},
                              {".splat", write_dot_splat},
                              {".spz", write_spz},
                              {".sog", write_sog},
                              {".glb", write_glb},
                              {".gltf", write_gltf}};

const Writer& writer_for(const fs::path& path) {
    for (const Writer& writer : writers) {
        if (has_ending(path, writer.ending)) return writer;
    }
    throw input_error("the name must end with .ply, .compressed.ply, .splat, .spz, .sog, .glb or .gltf");
}

void require_free(const fs::path& path, const SaveOptions& options) {
    std::error_code ignored;
    if (options.overwrite || !fs::exists(fs::symlink_status(path, ignored))) return;
    throw input_error("it exists, and only the overwrite option replaces it");
}

void require_target(const fs::path& path, const SaveOptions& options) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) throw input_error("it is a folder");
    if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) throw input_error("it is a device or a pipe");
    if (path.has_parent_path() && !fs::is_directory(path.parent_path(), ignored)) {
        throw input_error("there is no folder {}", path.parent_path().string());
    }
    require_free(path, options);
}

void require_valid(const Splats& splats) {
    for_each_index(splats.size(), [&](std::size_t i) {
        if (!is_valid(splats, i)) throw input_error("splat {} has a NaN, an infinity or a zero quaternion", i);
    });
}

Losses save(const Splats& splats, const fs::path& path, const SaveOptions& options) {
    check(splats);
    writer_for(path);
    require_target(path, options);
    require_valid(splats);
    Losses losses;
    publish(link_target(path), [&](const fs::path& hidden) {
        const Descriptor file(hidden, O_WRONLY);
        losses = writer_for(path).write(splats, [&](ByteView bytes) { file.append(as_text(bytes)); });
        require_free(path, options);  // a large scene leaves time for another program to take the name
    });
    if (!splats.origin.isZero(0) && writer_for(path).write != write_ply) {
        losses.push_back(fmt::format("only a .ply holds coordinates so far out, so these count from {},{},{}",
                                     splats.origin.x(), splats.origin.y(), splats.origin.z()));
    }
    return losses;
}

InputError cannot_write(const fs::path& path, const InputError& cause) {
    return input_error("cannot write {}: {}", path.string(), cause.what());
}

}  // namespace

bool is_mesh_name(const fs::path& path) { return has_ending(path, ".obj"); }

void save_mesh(const ColliderMesh& mesh, const fs::path& path, const SaveOptions& options) {
    check_save_target(path, options);
    std::string text;
    for (const Eigen::Vector3f& v : mesh.vertices)
        fmt::format_to(back_inserter(text), "v {} {} {}\n", v.x(), v.y(), v.z());
    for (const auto& [a, b, c] : mesh.triangles)
        fmt::format_to(back_inserter(text), "f {} {} {}\n", a + 1, b + 1, c + 1);
    publish_text(link_target(path), text);
}

void check_save_target(const fs::path& path, const SaveOptions& options) {
    try {
        if (!is_mesh_name(path)) writer_for(path);
        require_target(path, options);
    } catch (const InputError& cause) {
        throw cannot_write(path, cause);
    }
}

}  // namespace trine::splatting

std::vector<std::string> trine::save_splats(const Splats& splats, const std::filesystem::path& path,
                                            const SaveOptions& options) {
    try {
        return splatting::save(splats, path, options);
    } catch (const InputError& cause) {
        throw splatting::cannot_write(path, cause);
    }
}
