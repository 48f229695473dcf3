// Options that several subcommands share.
#pragma once

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <charconv>

#include "foundation/text/decimal.h"
#include "engine/input/file_kind.h"
#include "trine/device.h"
#include "trine/error.h"

namespace trine::cli {

/// --backend, --device and --threads.
void add_device_options(CLI::App& command, DeviceChoice& device);

/// Throws InputError if the command was given one of the options.
void refuse(const CLI::App& command, std::initializer_list<const char*> options, const char* subject);

/// Says what the file is, and what can be done with it instead.
InputError wrong_kind(const std::filesystem::path& file, engine::FileKind kind);

/// Exactly `count` numbers, with the separator between them.
template <class T, int count>
std::optional<std::array<T, count>> parse_numbers(const std::string& text, char separator) {
    std::array<T, count> values;
    const char* next = text.c_str();
    for (int i = 0; i < count; ++i) {
        while (*next == ' ') ++next;
        const auto [end, failure] = std::from_chars(next, text.c_str() + text.size(), values[i]);
        if (failure != std::errc() || *end != (i + 1 < count ? separator : '\0')) return {};
        next = end + 1;
    }
    return values;
}

/// Of --size. Throws InputError unless it is like 1920x1080.
std::pair<int, int> parse_size(const std::string& text);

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
