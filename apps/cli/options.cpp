#include "apps/cli/options.h"

#include "compute/device.h"
#include "foundation/error.h"
#include "trine/camera.h"

namespace trine::cli {

void add_device_options(CLI::App& command, DeviceChoice& device) {
    const auto set_backend = [&device](const std::string& name) { device.backend = parse_backend(name); };
    command.add_option_function<std::string>("--backend", set_backend, "auto (the default), cuda, vulkan or cpu")
        ->type_name("NAME");
    command.add_option("--device", device.index, "Which of the backend's devices")
        ->type_name("N")
        ->transform(whole_number(0));
    command.add_option("--threads", device.threads, "Threads of the cpu backend (default: one for each core)")
        ->type_name("N")
        ->transform(whole_number(1, most_threads));
}

std::pair<int, int> parse_size(const std::string& text) {
    const auto size = parse_numbers<int, 2>(text, 'x');
    if (size && std::ranges::min(*size) >= 1 && std::ranges::max(*size) <= Camera::longest_side)
        return {size->front(), size->back()};
    throw input_error("--size must be like 1920x1080, with sides from 1 to {}, and is '{}'", Camera::longest_side,
                      text);
}

void refuse(const CLI::App& command, std::initializer_list<const char*> options, const char* subject) {
    for (const char* option : options) {
        if (command.count(option) > 0) throw input_error("{} does not apply to {}", option, subject);
    }
}

InputError wrong_kind(const std::filesystem::path& file, engine::FileKind kind) {
    const auto is = [&](std::string_view what) { return input_error("{} {}", file.string(), what); };
    switch (kind) {
        using enum engine::FileKind;
        case model: return is("is a model; run, render or view it");
        case scene: return is("is a scene; run, render or view it");
        case task: return is("is a task; run, render or view it");
        case plasma_deck:
        case tokamak_deck: return is("is a deck; run it, and then render or export the run's folder");
        case equilibrium: return is("is an equilibrium; view it, or name it in a tokamak's deck");
        case splats: return is("holds splats; render, view or convert them, or name them in a scene");
        case robot_run:
        case plasma_run:
        case tokamak_run: return is("is a run; render, view or export it, or repeat its own command with --resume");
        case hdf5:
            return is("is HDF5, as are exports and the parts of a run; name the run's folder, or open it with h5py");
        case unknown: break;
    }
    return is("is not a model, a .toml file, a G-EQDSK file, splats or a run's folder");
}

}  // namespace trine::cli
