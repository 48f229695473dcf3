// Reading TOML strictly: every value is checked, and every key must be asked for.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <set>
#include <span>

#include "foundation/error.h"

namespace trine {

std::string read_toml_text(const std::filesystem::path& file);
/// Each override is "key = value", and replaces the text's. A value that is not TOML is taken as a string. Messages
/// call the text `source`.
toml::table parse_toml(std::string_view text, const std::string& source, const std::vector<std::string>& overrides);
toml::table read_toml(const std::filesystem::path& file, const std::vector<std::string>& overrides);

/// An override that sets a key to a string. `key` is as in TOML: `splats."my room".file`.
std::string string_override(std::string_view key, std::string_view value);
std::string quoted_toml(std::string_view text);
/// The override's values, as a table.
toml::table parse_override(const std::string& line);
/// The text with another string in place of a value that was parsed from it. Comments and the order of keys stay.
std::string with_string_replaced(std::string text, const toml::node& old_value, std::string_view value);
/// The same for any value, given as TOML, in a table that was parsed from the text. A new key follows the key `after`.
std::string with_value_set(std::string text, const toml::table& table, std::string_view key, std::string_view value,
                           std::string_view after);

/// Errors name the file, the line and the key.
class TableReader {
public:
    TableReader(const toml::table& table, std::string prefix)
        : table_(table), prefix_(std::move(prefix)), file_(table.source().path) {}

    /// Null if the key is absent.
    const toml::node* find(std::string_view key);

    /// Leaves the value alone if the key is absent. T is bool, an arithmetic type, a string, or a vector of
    /// those, for which a single value will also do.
    template <class T>
    void read(std::string_view key, T& value);

    /// An enumerator, by its word.
    template <class Enum, class Words = std::initializer_list<std::string_view>>
    void choose(std::string_view key, Enum& value, const Words& words) {
        if (const std::optional<int> index = choice(key, words)) value = Enum(*index);
    }

    /// Empty if the key is absent.
    std::string text(std::string_view key) {
        std::string value;
        read(key, value);
        return value;
    }

    /// Does the work, and adds the key's place in the file to any InputError.
    template <class Work>
    auto at(std::string_view key, Work work) const {
        try {
            return work();
        } catch (const InputError& cause) {
            throw error(key, fmt::format("is not usable: {}", cause.what()));
        }
    }

    /// Reads as empty if it is absent.
    TableReader table(std::string_view key);
    /// In the file's order.
    [[nodiscard]] std::vector<std::string> keys() const;
    [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
    [[nodiscard]] bool has_string(std::string_view key) const { return table_[key].is_string(); }
    [[nodiscard]] bool has_table(std::string_view key) const { return table_[key].is_table(); }
    [[nodiscard]] bool has_override(std::string_view key) const;

    /// Throws for any other key. Call it first, so that a misspelt key is reported as such, and not as a missing one.
    void allow_only(std::span<const std::string_view> known) const;
    /// Throws for a key that nobody asked for.
    void finish() const;
    /// As in "task.toml:6: planner.samples".
    [[nodiscard]] std::string place(std::string_view key) const;
    [[nodiscard]] InputError error(std::string_view key, std::string_view message) const;

private:
    std::optional<int> choice(std::string_view key, std::span<const std::string_view> words);

    const toml::table& table_;
    std::string prefix_;
    toml::source_path_ptr file_;
    std::set<std::string, std::less<>> asked_;
};

}  // namespace trine
