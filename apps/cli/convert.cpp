// trine convert
#include <fmt/ranges.h>

#include <optional>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/terminal.h"
#include "engine/kind/registry.h"
#include "foundation/error.h"
#include "splatting/arrays.h"
#include "splatting/budget/limits.h"
#include "splatting/cameras/placing.h"
#include "splatting/formats/notes.h"
#include "splatting/formats/recognise.h"
#include "splatting/formats/save.h"
#include "splatting/origin.h"
#include "trine/renderer.h"

namespace trine::cli {
namespace {

namespace fs = std::filesystem;
using Eigen::Vector3d, Eigen::Vector3f;
using engine::counted, engine::rounded;

struct ConvertRequest {
    std::vector<std::string> files;
    std::string flip;
    float scale = 1;
    std::vector<double> rotate{0, 0, 0}, translate{0, 0, 0}, crop;
    int degree = Splats::highest_degree;
    std::optional<double> time;
    std::optional<std::string> keep, cameras;
    LoadOptions load;
    std::optional<float> voxel;
    bool is_object = false;
    DeviceChoice device;
    SaveOptions save;
};

Eigen::Vector3i signs_of(const std::string& axes) {
    Eigen::Vector3i signs = Eigen::Vector3i::Ones();
    for (const char letter : axes) {
        const int axis = letter - 'x';
        if (axis < 0 || axis > 2 || signs[axis] < 0) {
            throw input_error("--flip takes each of x, y and z at most once, as in yz, and not '{}'", axes);
        }
        signs[axis] = -1;
    }
    return signs;
}

Placement placement_of(const ConvertRequest& request) {
    const Vector3f degrees = Vector3d(request.rotate.data()).cast<float>(),
                   position = Vector3d(request.translate.data()).cast<float>();
    if (!degrees.allFinite()) throw input_error("--rotate must be finite");
    if (!position.allFinite()) throw input_error("--translate must be finite");
    if (!(request.scale > 0 && std::isfinite(request.scale))) {
        throw input_error("--scale must be positive and finite; --flip mirrors");
    }
    return {position, splatting::rotation_by_degrees(degrees.cast<double>()).cast<float>(), request.scale};
}

std::optional<Eigen::AlignedBox3d> box_of(const std::vector<double>& corners) {
    if (corners.empty()) return std::nullopt;
    const Vector3d low(corners.data()), high(&corners[3]);
    if (!(low.array() <= high.array()).all()) {
        throw input_error("--crop takes the lowest x, y and z, and then the highest");
    }
    return Eigen::AlignedBox3d(low, high);
}

/// A file's static splats; or, of moving splats, those that are visible at the time. Each note begins with the path.
Splats load_still(const fs::path& path, const ConvertRequest& request, std::vector<std::string>& notes) {
    if (!request.time || !splatting::holds_generator(path)) {
        SplatFile file = load_splats(path, request.load);
        std::ranges::copy(splatting::notes_on(file, path), back_inserter(notes));
        return std::move(file.splats);
    }
    const GeneratorFile file = load_generator(path);
    if (!file.moves) {
        throw input_error("{}: {} changes with the view, so no still splats can stand for it", path.string(),
                          file.format);
    }
    std::ranges::copy(splatting::notes_on(file, path), back_inserter(notes));
    Splats splats = snapshot(file.generator, *request.time, {}, request.device);
    splatting::keep_if(splats, [&](std::size_t i) { return splats.opacities[i] > 0; });
    return splats;
}

Splats load_all(const ConvertRequest& request, Terminal& terminal) {
    const auto paths = std::span(request.files).first(request.files.size() - 1);
    if (request.time && !(*request.time >= 0 && *request.time <= 1)) throw input_error("--time must be from 0 to 1");
    if (request.time && std::ranges::none_of(paths, splatting::holds_generator))
        throw input_error("--time does not apply to splats that do not move");
    std::vector<Splats> parts;
    for (const std::string& path : paths) {
        engine::select_kind(path, engine::Command::convert);
        std::vector<std::string> notes;
        Splats& part = parts.emplace_back(load_still(path, request, notes));
        for (const std::string& note : notes) terminal.say("note: {}", note);
        splatting::set_degree(part, std::min(part.degree, request.degree));
    }
    const std::size_t antialiased = std::ranges::count_if(parts, &Splats::antialiased);
    Splats splats = merge(std::move(parts));
    if (antialiased != 0 && antialiased != paths.size()) {
        terminal.say("note: only some inputs are antialiased; the whole is{}, like most of its splats",
                     splats.antialiased ? "" : " not");
    }
    return splats;
}

// A box that misses the scene is a mistake, and with --overwrite it could cost the only copy.
void crop_or_refuse(Splats& splats, const Eigen::AlignedBox3d& box) {
    const Eigen::AlignedBox3d whole = splatting::bounds_of(splats).cast<double>().translated(splats.origin);
    const Eigen::AlignedBox3f own = box.translated(-splats.origin).cast<float>();
    splatting::keep_if(splats, [&](std::size_t i) { return own.contains(splats.means[i]); });
    if (splats.size() > 0 || whole.isEmpty()) return;
    throw input_error("--crop leaves no splat; they lie within {:g},{:g}", fmt::join(whole.min(), ","),
                      fmt::join(whole.max(), ","));
}

void write_collider(const Splats& splats, const fs::path& out, const ConvertRequest& request, Terminal& terminal) {
    const ColliderMesh mesh = make_collider(splats, {request.voxel, !request.is_object, request.device});
    splatting::save_mesh(mesh, out, request.save);
    if (!splats.origin.isZero(0))
        terminal.say("note: {}: its vertices count from {}", out.string(), fmt::join(splats.origin, ","));
    terminal.say("Wrote {}: {}, {}", out.string(), counted(mesh.triangles.size(), "triangle"),
                 rounded(double(fs::file_size(out)), "B"));
}

void convert(const ConvertRequest& request) {
    if (request.files.size() < 2) throw input_error("name the files to read, and then the one to write");
    const fs::path out = request.files.back();
    const Eigen::Vector3i signs = signs_of(request.flip);
    const Placement placement = placement_of(request);
    const std::optional<Eigen::AlignedBox3d> box = box_of(request.crop);
    const Budget budget = request.keep ? splatting::parse_budget(*request.keep) : Budget();
    if (budget.seconds) throw input_error("--keep takes a share or a count, and not a time");
    std::vector<Camera> views = request.cameras ? load_cameras(*request.cameras).cameras : std::vector<Camera>();
    for (Camera& camera : views) splatting::move_with_splats(camera, signs, placement);
    splatting::check_save_target(out, request.save);
    if ((request.voxel || request.is_object) && !splatting::is_mesh_name(out))
        throw input_error("--voxel and --object apply only to a collider, which is written as an .obj");

    clean_up_on_interruption();
    Terminal terminal;
    Splats splats = load_all(request, terminal);
    if (!request.flip.empty()) flip(splats, signs);
    splatting::transform(splats, placement, Vector3d(request.translate.data()));
    if (box) crop_or_refuse(splats, *box);
    if (request.keep) splats = thin(splats, budget, views, request.device);
    if (splatting::is_mesh_name(out)) return write_collider(splats, out, request, terminal);
    for (const std::string& loss : save_splats(splats, out, request.save))
        terminal.say("note: {}: {}", out.string(), loss);
    terminal.say("Wrote {}: {}, {}", out.string(), counted(splats.size(), "splat"),
                 rounded(double(fs::file_size(out)), "B"));
}

}  // namespace

void add_convert(CLI::App& app) {
    const auto request = std::make_shared<ConvertRequest>();
    CLI::App* command = app.add_subcommand("convert", "Convert, move, crop, merge and prune Gaussian splats");
    const auto add_numbers = [&](const char* name, std::vector<double>& numbers, int count, const char* form,
                                 const char* help) {
        command->add_option(name, numbers, help)
            ->delimiter(',')
            ->expected(count)
            ->allow_extra_args(false)
            ->option_text(form);
    };
    command
        ->add_option("FILES", request->files,
                     "IN... OUT, where OUT is a .ply, .compressed.ply, .splat, .spz, .sog, .glb or .gltf; or an .obj, "
                     "for their collider")
        ->required()
        ->option_text(" ");
    command->add_option("--level", request->load.level, "Of a streamed SOG, where 0 is the finest")
        ->transform(whole_number(0))
        ->option_text("N");
    command->add_option("--time", request->time, "Take moving splats at this time, from 0 to 1")->type_name("T");
    command->add_option("--flip", request->flip, "Negate these axes, as in yz")->type_name("AXES");
    command->add_option("--scale", request->scale, "Scale about the origin")->type_name("FACTOR");
    add_numbers("--rotate", request->rotate, 3, "X,Y,Z", "Degrees about the fixed x axis, then y, then z");
    add_numbers("--translate", request->translate, 3, "X,Y,Z", "Move");
    add_numbers("--crop", request->crop, 6, "X0,Y0,Z0,X1,Y1,Z1", "Keep the splats that end up in this box");
    command->add_option("--degree", request->degree, "Keep harmonics up to this degree")
        ->transform(whole_number(0, Splats::highest_degree))
        ->option_text("0..3");
    CLI::Option* keep =
        command->add_option("--keep", request->keep, "Prune to a share (25%) or a count (80000, 1.5M)")->type_name("B");
    command
        ->add_option("--cameras", request->cameras,
                     "The inputs' cameras, from which to rank them (default: all around)")
        ->type_name("PATH")
        ->needs(keep);
    command->add_option("--voxel", request->voxel, "Of a collider, in metres (default 0.02 for a room)")
        ->type_name("SIZE");
    command->add_flag("--object", request->is_object, "The collider is of an object, and not of a place with z up");
    add_device_options(*command, request->device);
    command->add_flag("--overwrite", request->save.overwrite, "Replace OUT if it exists");
    command->footer("The inputs are merged, and then the options apply in the order above, however they are given.");
    command->callback([request] { convert(*request); });
}

}  // namespace trine::cli
