#include "apps/cli/options.h"

#include "compute/device.h"
#include "engine/kind/registry.h"
#include "foundation/error.h"
#include "trine/camera.h"

namespace trine::cli {
namespace {

template <class T>
CLI::Option* add_typed_option(CLI::App& command, const engine::Option& option, engine::Arguments& arguments) {
    const auto store = [&arguments, name = std::string(option.name)](const T& value) {
        arguments.values[name] = value;
    };
    return command.add_option_function<T>(option.name, store, option.help)->type_name(option.placeholder);
}

CLI::Option* add_declared_option(CLI::App& command, const engine::Option& option, engine::Arguments& arguments) {
    switch (option.type) {
        using enum engine::Option::Type;
        case path: return add_typed_option<std::filesystem::path>(command, option, arguments);
        case real: return add_typed_option<float>(command, option, arguments);
        case integer:
            return add_typed_option<int>(command, option, arguments)->transform(whole_number(option.min, option.max));
        case list:
            return add_typed_option<std::vector<std::string>>(command, option, arguments)
                ->delimiter(',')
                ->allow_extra_args(false);
        case text: break;
    }
    CLI::Option* added = add_typed_option<std::string>(command, option, arguments);
    return option.choices.empty() ? added : added->check(CLI::IsMember(option.choices).description(""));
}

}  // namespace

void add_device_options(CLI::App& command, DeviceChoice& device) {
    const auto set_backend = [&device](const std::string& name) { device.backend = parse_backend(name); };
    command.add_option_function<std::string>("--backend", set_backend, "auto (the default), cuda, vulkan or cpu")
        ->type_name("NAME");
    command.add_option("--device", device.index, "Which of the backend's devices")
        ->type_name("N")
        ->transform(whole_number(0));
    command.add_option("--threads", device.threads, "Threads of the cpu backend (default: one for each core)")
        ->type_name("N")
        ->transform(whole_number(1, max_threads));
}

Eigen::Vector3f parse_up(const std::string& text) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, "xyz"[axis]);
        if (text == name || text == '+' + name) return Eigen::Vector3f::Unit(axis);
        if (text == '-' + name) return -Eigen::Vector3f::Unit(axis);
    }
    if (const auto direction = engine::parse_numbers<float, 3>(text, ',')) return Eigen::Vector3f(direction->data());
    throw input_error("--up must be an axis, such as z or -y, or a direction X,Y,Z, and is '{}'", text);
}

std::pair<int, int> parse_size(const std::string& text) {
    const auto size = engine::parse_numbers<int, 2>(text, 'x');
    if (size && std::ranges::min(*size) >= 1 && std::ranges::max(*size) <= Camera::longest_side)
        return {size->front(), size->back()};
    throw input_error("--size must be like 1920x1080, with sides from 1 to {}, and is '{}'", Camera::longest_side,
                      text);
}

std::vector<CLI::Option*> add_kind_options(CLI::App& command, engine::Command which, engine::Arguments& arguments) {
    std::vector<CLI::Option*> added;
    std::string notes;
    for (const engine::Kind* kind : engine::kinds()) {
        if (which == engine::Command::run && kind->run_subcommand().name != command.get_name()) continue;
        const engine::CommandOptions options = kind->options(which);
        for (const engine::Option& option : options.own) {
            // Two kinds may declare the same option, with the same type.
            if (command.get_option_no_throw(option.name) == nullptr)
                added.push_back(add_declared_option(command, option, arguments));
        }
        if (!options.note.empty()) notes += (notes.empty() ? "" : "\n") + options.note;
    }
    command.footer(notes);
    return added;
}

void note_given_options(const CLI::App& command, engine::Arguments& arguments) {
    for (const CLI::Option* option : command.get_options()) {
        if (option->count() == 0) continue;
        for (const std::string& name : option->get_lnames()) arguments.values.try_emplace("--" + name);
    }
}

std::string help_on_inputs(engine::Command which, std::string_view subcommand) {
    return "One of " + engine::describe_inputs(which, subcommand);
}

}  // namespace trine::cli
