#include "splatting/formats/cfg_args.h"

#include "foundation/text/decimal.h"
#include "splatting/formats/bytes.h"

namespace trine::splatting {
namespace {

std::string trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == text.npos ? "" : std::string(text.substr(first, text.find_last_not_of(blanks) + 1 - first));
}

/// The place of the next comma or closing bracket that is outside all quotes and inner brackets.
std::size_t end_of_item(std::string_view text) {
    int depth = 0;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quote != 0) {
            i += std::size_t(c == '\\');
            if (c == quote) quote = 0;
            continue;
        }
        const bool opens = c == '(' || c == '[' || c == '{', closes = c == ')' || c == ']' || c == '}';
        if (depth == 0 && (closes || c == ',')) return i;
        if (c == '\'' || c == '"') quote = c;
        depth += int(opens) - int(closes);
    }
    throw input_error("cut short: Namespace( is never closed");
}

}  // namespace

TrainerSettings::TrainerSettings(std::string_view text) {
    constexpr std::string_view opening = "Namespace(";
    const std::size_t start = text.find(opening);
    if (start == text.npos)
        throw input_error("it should hold Namespace(...) in UTF-8, and begins with {}", excerpt(text));
    text.remove_prefix(start + opening.size());
    for (bool more = true; more;) {
        const std::string_view item = text.substr(0, end_of_item(text));
        const std::size_t equals = item.find('=');
        if (equals != item.npos) values_[trimmed(item.substr(0, equals))] = trimmed(item.substr(equals + 1));
        more = text[item.size()] == ',';
        text.remove_prefix(item.size() + 1);
    }
}

bool TrainerSettings::is_set(const std::string& name, bool otherwise) const {
    if (!values_.contains(name)) return otherwise;
    const std::string& value = values_.at(name);
    if (value == "True" || value == "False" || value == "None") return value == "True";
    const std::optional<double> number = parse_decimal(value);
    if (!number) throw input_error("{} should be True or False, and is {}", name, excerpt(value));
    return *number != 0;
}

}  // namespace trine::splatting
