#include "engine/splats/aligned_scene.h"

#include <fmt/ranges.h>
#include <mujoco/mjmodel.h>

#include "engine/output/checksum.h"
#include "engine/scene/splats_pose.h"
#include "foundation/atomic_files.h"
#include "physics/api/compiled_model.h"
#include "splatting/formats/notes.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ball_model = R"(<mujoco model="ball">
  <worldbody>
    <light pos="0 0 4" dir="0.3 0.2 -1" directional="true"/>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body name="ball" pos="0 0 0.5">
      <freejoint/>
      <geom name="ball" size="0.1" rgba="0.9 0.3 0.1 1"/>
    </body>
  </worldbody>
</mujoco>
)";

std::string signature_of(std::string_view rest) {
    return fmt::format("# Written by trine align ({})\n", Checksum().add(rest).text());
}

bool is_unedited_scene(const fs::path& file) {
    try {
        const std::string text = read_toml_text(file);
        return text.starts_with(signature_of(std::string_view(text).substr(text.find('\n') + 1)));
    } catch (const InputError&) {
        return false;
    }
}

bool is_ball_model(const fs::path& file) {
    return Checksum().add_file(file).value() == Checksum().add(ball_model).value();
}

std::string relative_to_scene(const fs::path& path, const fs::path& scene) {
    return quoted_toml(fs::relative(path, fs::absolute(scene).parent_path()).generic_string());
}

/// The model's own ground, whose place the capture takes.
std::optional<std::string> floor_of(const physics::ModelArrays& m) {
    for (int geom = 0; geom < m.count("ngeom"); ++geom) {
        if (m["geom_bodyid"].integer(geom) == 0 && m["geom_type"].integer(geom) == mjGEOM_PLANE)
            return m.label("geom", geom);
    }
    return std::nullopt;
}

fs::path model_file(const AlignRequest& request) {
    return request.model.value_or(fs::path(request.scene).replace_extension(".ball.xml"));
}

void check_outputs(const AlignRequest& request) {
    if (request.scene.extension() != ".toml")
        throw input_error("a scene's name must end with .toml, and '{}' does not", request.scene.string());
    request.guard.check(request.scene, {"an unedited scene of trine align", is_unedited_scene});
    if (!request.model) request.guard.check(model_file(request), {"the model of trine align", is_ball_model});
}

std::string scene_text(const AlignRequest& request, const splatting::Alignment& alignment) {
    const Model robot(model_file(request));
    const detail::CompiledModel& compiled = detail::CompiledModel::of(robot);
    std::string text = fmt::format("model = {}\n", relative_to_scene(model_file(request), request.scene));
    if (!compiled.tables.keyframes.empty() && !compiled.tables.keyframes.front().name.empty())
        text += fmt::format("keyframe = {}\n", quoted_toml(compiled.tables.keyframes.front().name));
    text += fmt::format("\n[splats.capture]\nfile = {}\ncollide = true\n",
                        relative_to_scene(request.capture, request.scene));
    if (const auto floor = floor_of(compiled.arrays)) text += fmt::format("replaces = {}\n", quoted_toml(*floor));
    if (request.level) text += fmt::format("level = {}\n", *request.level);
    text = with_pose(text, "capture", {alignment.position, alignment.rotation, alignment.scale});
    return signature_of(text) + text;
}

void report_alignment(const splatting::Alignment& found, bool has_length, Console& console) {
    const splatting::Floor& floor = found.floor;
    console.say("Up is {:.3f}. The floor has {:.0f}% of the surface. Confidence: {:.2f} of 1", fmt::join(floor.up, ","),
                100 * floor.share, floor.confidence);
    console.say("At a scale of {:.4g} it is {:.3g} m across and {:.3g} m high", found.scale, found.width, found.height);
    console.say("The floor is free for {:.2g} m around the origin, and {:.2g} m along x", found.clearance,
                found.free_run);
    if (!floor.is_sure())
        console.say("warning: this may not be the floor. Look at the scene, and give --up if it is wrong");
    if (!has_length)
        console.say("note: the capture is taken to be in metres; --height, --width or --length sets its scale");
}

}  // namespace

void write_aligned_scene(const AlignRequest& request, Console& console) {
    check_outputs(request);
    const SplatFile file = load_splats(request.capture, {request.level});
    for (const std::string& note : splatting::notes_on(file, request.capture)) console.say("note: {}", note);
    const splatting::Alignment found = splatting::align(file.splats, request.length, request.up);
    make_folder(fs::absolute(request.scene).parent_path());
    if (!request.model) publish_text(link_target(model_file(request)), ball_model);
    publish_text(link_target(request.scene), scene_text(request, found));
    report_alignment(found, request.length.has_value(), console);
    console.say("Wrote {}", request.scene.string());
}

}  // namespace trine::engine
