// toml++ asserts on some malformed text that it then goes on to report, such as "[.]".
#define TOML_ASSERT(condition) static_cast<void>(0)
#include "foundation/text/table_reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "foundation/text/spelling.h"
#include "foundation/text/text_file.h"
#include "foundation/text/toml_screen.h"

namespace trine {
namespace {

constexpr std::string_view override_source = "an override";
constexpr TextFormat toml_format{.name = "a TOML file", .max_mebibytes = 16};

toml::table parse_screened(std::string_view text, std::string_view source) {
    if (const std::optional<TomlFault> fault = screen_toml(text)) {
        throw toml::parse_error(fault->cause.c_str(), toml::source_position{toml::source_index(fault->line), 1});
    }
    return toml::parse(text, source);
}

/// toml++ counts lines and columns from 1, and columns in code points.
std::size_t offset_of(std::string_view text, toml::source_position position) {
    const auto continues_code_point = [](char byte) { return (byte & 0xC0) == 0x80; };
    std::size_t at = 0;
    for (toml::source_index line = 1; line < position.line; ++line) at = text.find('\n', at) + 1;
    for (toml::source_index column = 1; column < position.column && at < text.size(); ++column) {
        ++at;
        while (at < text.size() && continues_code_point(text[at])) ++at;
    }
    return at;
}

void merge(toml::table& into, toml::table& from) {
    for (auto&& [key, node] : from) {
        if (node.is_table() && into[key].is_table()) {
            merge(*into[key].as_table(), *node.as_table());
        } else {
            node.visit([&into, &name = key](auto& value) { into.insert_or_assign(name, std::move(value)); });
        }
    }
}

bool is_overridden(const toml::node& node) { return node.source().path && *node.source().path == override_source; }

template <class T>
constexpr std::string_view kind_of = std::is_floating_point_v<T> ? "a finite number" : "a whole number in range";
template <>
constexpr std::string_view kind_of<bool> = "true or false";
template <>
constexpr std::string_view kind_of<std::string> = "a string";
template <>
constexpr std::string_view kind_of<std::vector<float>> = "one or more finite numbers";
template <>
constexpr std::string_view kind_of<std::vector<double>> = "one or more finite numbers";
template <>
constexpr std::string_view kind_of<std::vector<bool>> = "true or false, or a list of those";
template <>
constexpr std::string_view kind_of<std::vector<int>> = "one or more whole numbers";
template <>
constexpr std::string_view kind_of<std::vector<std::string>> = "one or more strings";

template <class T>
bool convert(const toml::node& node, T& value) {
    if constexpr (std::is_integral_v<T>) {  // toml++ casts a float to 64 bits before it asks whether that fits
        constexpr double beyond_integers = 0x1p63;
        if (node.is_floating_point() && std::abs(node.as_floating_point()->get()) >= beyond_integers) return false;
    }
    std::optional<T> found = node.value<T>();
    if constexpr (std::is_floating_point_v<T>) {  // toml++ refuses an integer that would be rounded
        if (node.is_integer()) found = T(node.as_integer()->get());
    }
    if (!found || node.is_boolean() != std::is_same_v<T, bool>) return false;
    value = *found;
    if constexpr (std::is_floating_point_v<T>) return std::isfinite(value);
    return true;
}

/// Rows of a nested array follow one another.
template <class T>
bool append(const toml::node& node, std::vector<T>& values) {
    if (node.is_array())
        return std::ranges::all_of(*node.as_array(), [&](const toml::node& item) { return append(item, values); });
    T value{};
    if (!convert(node, value)) return false;
    values.push_back(std::move(value));
    return true;
}

template <class T>
bool convert(const toml::node& node, std::vector<T>& values) {
    values.clear();
    return append(node, values) && !values.empty();
}

}  // namespace

toml::table parse_override(const std::string& line) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) throw input_error("an override is written key=value, and '{}' has no '='", line);
    try {
        return parse_screened(line, override_source);
    } catch (const toml::parse_error& error) {
        const std::string text = line.substr(std::min(line.find_first_not_of(' ', equals + 1), line.size()));
        try {
            return parse_screened(fmt::format("{}='''{}'''", line.substr(0, equals), text), override_source);
        } catch (const toml::parse_error&) {
            throw input_error("cannot read the override '{}': {}", line, error.description());
        }
    }
}

std::string quoted_toml(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        const bool is_control = std::iscntrl(static_cast<unsigned char>(letter)) != 0;
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += is_control ? fmt::format("\\u{:04X}", int(letter)) : std::string(1, letter);
    }
    return quoted + '"';
}

std::string string_override(std::string_view key, std::string_view value) {
    return fmt::format("{}={}", key, quoted_toml(value));
}

std::string with_string_replaced(std::string text, const toml::node& old_value, std::string_view value) {
    const std::size_t begin = offset_of(text, old_value.source().begin), end = offset_of(text, old_value.source().end);
    return text.replace(begin, end - begin, quoted_toml(value));
}

std::string with_value_set(std::string text, const toml::table& table, std::string_view key, std::string_view value,
                           std::string_view after) {
    if (const toml::node* old_value = table.get(key)) {
        const std::size_t begin = offset_of(text, old_value->source().begin);
        return text.replace(begin, offset_of(text, old_value->source().end) - begin, value);
    }
    const auto neighbour = table.find(after);
    const std::size_t end = offset_of(text, neighbour->second.source().end);
    if (table.is_inline()) return text.insert(end, fmt::format(", {} = {}", key, value));
    // The new line starts as the neighbour's does, which may be with the table's dotted name.
    const std::size_t name = offset_of(text, neighbour->first.source().begin), line = text.rfind('\n', name) + 1;
    const char* const newline = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    return text.insert(std::min(text.find_first_of("\r\n", end), text.size()),
                       fmt::format("{}{}{} = {}", newline, text.substr(line, name - line), key, value));
}

std::string read_toml_text(const std::filesystem::path& file) { return read_text_file(file, toml_format); }

toml::table parse_toml(std::string_view text, const std::string& source, const std::vector<std::string>& overrides) {
    toml::table table;
    try {
        table = parse_screened(text, source);
    } catch (const toml::parse_error& error) {
        throw input_error("{}:{}: {}", source, error.source().begin.line, error.description());
    }
    for (const std::string& line : overrides) {
        toml::table changes = parse_override(line);
        merge(table, changes);
    }
    if (table.empty()) throw input_error("{} is empty: it has no keys", source);
    return table;
}

toml::table read_toml(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
    return parse_toml(read_toml_text(file), file.string(), overrides);
}

const toml::node* TableReader::find(std::string_view key) {
    asked_.emplace(key);
    return table_.get(key);
}

template <class T>
void TableReader::read(std::string_view key, T& value) {
    const toml::node* node = find(key);
    if (node != nullptr && !convert(*node, value)) throw error(key, fmt::format("must be {}", kind_of<T>));
}

template void TableReader::read(std::string_view, bool&);
template void TableReader::read(std::string_view, int&);
template void TableReader::read(std::string_view, std::uint64_t&);
template void TableReader::read(std::string_view, float&);
template void TableReader::read(std::string_view, double&);
template void TableReader::read(std::string_view, std::string&);
template void TableReader::read(std::string_view, std::vector<bool>&);
template void TableReader::read(std::string_view, std::vector<double>&);
template void TableReader::read(std::string_view, std::vector<int>&);
template void TableReader::read(std::string_view, std::vector<float>&);
template void TableReader::read(std::string_view, std::vector<std::string>&);

std::optional<int> TableReader::choice(std::string_view key, std::span<const std::string_view> words) {
    std::string word;
    read(key, word);
    if (!has(key)) return std::nullopt;
    const auto found = std::ranges::find(words, word);
    if (found != words.end()) return int(found - words.begin());
    throw error(key, fmt::format("must be one of {}, and is '{}'", fmt::join(words, ", "), word));
}

TableReader TableReader::table(std::string_view key) {
    static const toml::table empty;
    const toml::node* node = find(key);
    if (node != nullptr && !node->is_table()) throw error(key, "must be a table");
    TableReader inner(node != nullptr ? *node->as_table() : empty, fmt::format("{}{}.", prefix_, key));
    inner.file_ = file_;
    return inner;
}

std::vector<std::string> TableReader::keys() const {
    std::vector<std::string> keys;
    for (const auto& entry : table_) keys.emplace_back(entry.first);
    std::ranges::stable_sort(keys, {}, [this](const std::string& key) {
        const toml::node& node = table_.at(key);
        return std::pair(is_overridden(node), node.source().begin.line);
    });
    return keys;
}

bool TableReader::has_override(std::string_view key) const { return has(key) && is_overridden(table_.at(key)); }

void TableReader::allow_only(std::span<const std::string_view> known) const {
    for (const std::string& key : keys()) {
        if (std::ranges::find(known, key) != known.end()) continue;
        throw error(key, fmt::format("is not a key; those are {}. The nearest is '{}'", fmt::join(known, ", "),
                                     nearest_word(key, known)));
    }
}

void TableReader::finish() const { allow_only(std::vector<std::string_view>(asked_.begin(), asked_.end())); }

std::string TableReader::place(std::string_view key) const {
    const toml::node& node = has(key) ? table_.at(key) : table_;
    const toml::source_path_ptr& file = node.source().path ? node.source().path : file_;
    std::string where = file ? *file : "the file";
    if (node.source().path && !is_overridden(node)) where += fmt::format(":{}", node.source().begin.line);
    return fmt::format("{}: {}{:.200}", where, prefix_, key);
}

InputError TableReader::error(std::string_view key, std::string_view message) const {
    return input_error("{} {}", place(key), message);
}

}  // namespace trine
