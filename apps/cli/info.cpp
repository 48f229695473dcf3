// trine info
#include <fmt/ranges.h>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/standard_output.h"
#include "engine/kind/commands.h"
#include "engine/output/json.h"

namespace trine::cli {
namespace {

using engine::Json;

/// Formats a value for a person: with no quotes, and without the spurious digits that a float gains as a double.
std::string plain(const Json& value) {
    if (value.is_string() && !value.get<std::string>().empty()) return value.get<std::string>();
    if (value.is_string() || value.empty()) return "none";
    if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
    if (value.is_primitive()) return value.dump();
    std::vector<std::string> parts;
    for (const auto& [key, item] : value.items()) {
        const std::string text = item.is_structured() && !item.empty() ? '[' + plain(item) + ']' : plain(item);
        parts.push_back(value.is_object() ? fmt::format("{} {}", key, text) : text);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

/// A list of records, such as species, takes a line for each.
void print_table(const Json& info) {
    std::size_t width = 0;
    for (const auto& entry : info.items()) width = std::max(width, entry.key().size());
    for (const auto& [key, value] : info.items()) {
        const bool has_records = value.is_array() && !value.empty() && value.front().is_object();
        std::string_view label = key;
        for (const Json& line : has_records ? value : Json::array({value}))
            print_result(fmt::format("{:<{}}  {}\n", std::exchange(label, ""), width, plain(line)));
    }
}

struct InfoRequest {
    std::string file;
    std::vector<std::string> settings;
    bool json = false;
};

void show_info(const InfoRequest& request) {
    const Json info = engine::describe_path(request.file, request.settings);
    if (request.json) return print_result(engine::to_text(info));
    print_table(info);
}

}  // namespace

void add_info(CLI::App& app) {
    const auto request = std::make_shared<InfoRequest>();
    CLI::App* command = app.add_subcommand("info", "Describe an input file or a run");
    command->add_option("FILE", request->file, help_on_inputs(engine::Command::info))->required()->type_name("");
    command->add_option("--set", request->settings, "Replace any key of the file")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command->add_flag("--json", request->json, "Print JSON");
    command->callback([request] { show_info(*request); });
}

}  // namespace trine::cli
