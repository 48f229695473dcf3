// Options that several subcommands share.
#pragma once

#include <fmt/format.h>
#include <Eigen/Core>

#include <CLI/App.hpp>
#include <charconv>

#include "engine/kind/kind.h"
#include "foundation/text/decimal.h"
#include "trine/device.h"
#include "trine/error.h"

namespace trine::cli {

/// --backend, --device and --threads.
void add_device_options(CLI::App& command, DeviceChoice& device);

/// Adds the options that the registered kinds declare for the command, and returns them. Values go to `arguments`.
std::vector<CLI::Option*> add_kind_options(CLI::App& command, engine::Command which, engine::Arguments& arguments);
/// After parsing: lists the shared options that were given in `arguments` too, so that a kind can refuse them.
void note_given_options(const CLI::App& command, engine::Arguments& arguments);

/// The help text of the command's FILE: the types of file that it takes.
std::string help_on_inputs(engine::Command which, std::string_view subcommand = "");

/// Parses --size. Throws InputError unless it is like 1920x1080.
std::pair<int, int> parse_size(const std::string& text);
/// Parses --up: an axis, such as -y, or a direction X,Y,Z.
Eigen::Vector3f parse_up(const std::string& text);

/// CLI11 alone would read 010 as eight, and let a negative or huge number wrap around.
template <class T>
CLI::Validator whole_number(T least, T most = std::numeric_limits<T>::max()) {
    const auto check = [=](std::string& text) -> std::string {
        const std::optional<T> value = parse_number<T>(text);
        if (!value || *value < least || *value > most) {
            return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
        }
        text = std::to_string(*value);
        return "";
    };
    return {check, ""};
}

}  // namespace trine::cli
