// trine align
#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/terminal.h"
#include "engine/kind/align_request.h"
#include "engine/kind/registry.h"

namespace trine::cli {
namespace {

using splatting::KnownLength;

struct AlignArguments : engine::AlignRequest {
    std::optional<double> height, width, distance;
    std::vector<double> from, to;
    std::optional<std::string> up_text;
    bool overwrite = false;
};

std::optional<KnownLength> known_length(const AlignArguments& given) {
    if (given.height) return KnownLength{KnownLength::Of::height, *given.height};
    if (given.width) return KnownLength{KnownLength::Of::width, *given.width};
    if (!given.distance) return std::nullopt;
    return KnownLength{KnownLength::Of::segment, *given.distance, Eigen::Vector3d(given.from.data()),
                       Eigen::Vector3d(given.to.data())};
}

void align(AlignArguments given) {
    given.guard = engine::OverwriteGuard(given.overwrite);
    given.length = known_length(given);
    if (given.up_text) given.up = parse_up(*given.up_text).cast<double>().normalized();
    if (given.up && !std::isnormal(given.up->norm())) throw input_error("--up must be finite, and not 0");
    clean_up_on_interruption();
    Terminal terminal;
    engine::select_kind(given.capture, engine::Command::convert).kind->align(given, terminal);
}

}  // namespace

void add_align(CLI::App& app) {
    const auto request = std::make_shared<AlignArguments>();
    CLI::App* command = app.add_subcommand("align", "Stand a capture of splats on its floor, and write a scene of it");
    const auto add = [&](const char* name, const char* placeholder, auto& target, const char* help) {
        return command->add_option(name, target, help)->option_text(placeholder);
    };
    const auto add_point = [&](const char* name, std::vector<double>& point, const char* help) {
        return add(name, "X,Y,Z", point, help)->delimiter(',')->expected(3)->allow_extra_args(false);
    };
    add("CAPTURE", " ", request->capture, "A file of splats")->required();
    add("--out", "FILE", request->scene, "The scene to write, a .toml")->required();
    add("--model", "FILE", request->model, "The robot to put in it (default: a ball)");
    CLI::Option* height = add("--height", "METRES", request->height, "From the floor to the top of the tallest thing");
    CLI::Option* width =
        add("--width", "METRES", request->width, "Across the capture, at its widest")->excludes(height);
    CLI::Option* length = add("--length", "METRES", request->distance, "Between two points")->excludes(height, width);
    length->needs(add_point("--from", request->from, "One point, in the capture's coordinates")->needs(length));
    length->needs(add_point("--to", request->to, "The other")->needs(length));
    add("--up", "AXIS", request->up_text, "Roughly which way is up, as in -y, or X,Y,Z (default: from the floor)");
    add("--level", "N", request->level, "Of a streamed SOG, where 0 is the finest")->transform(whole_number(0));
    command->add_flag("--overwrite", request->overwrite, "Replace a scene that was edited, or any other file");
    command->callback([request] { align(*request); });
}

}  // namespace trine::cli
