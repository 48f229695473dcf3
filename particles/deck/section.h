// A deck's tables and values, in which any number may be a formula.
#pragma once

#include "foundation/text/table_reader.h"
#include "particles/deck/formula.h"

namespace trine::particles {

using Words = std::initializer_list<std::string_view>;

/// What a key holds, or one item of that. Each reading throws InputError, with the place, if the value does not fit.
class Value {
public:
    Value(const toml::node& node, std::string place, const Constants& constants)
        : node_(&node), place_(std::move(place)), constants_(&constants) {}

    [[nodiscard]] bool flag() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] double number(double least, double most, std::string_view unit = "") const;
    [[nodiscard]] double positive() const;
    [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const;
    /// `arguments` are the variables that it may use beside the coordinates.
    [[nodiscard]] Formula profile(int dimensions, Words arguments = {}) const {
        return formula(grid_variables(dimensions), arguments);
    }
    /// A profile that varies is checked where it is sampled.
    [[nodiscard]] Formula not_negative(int dimensions, Words arguments = {}) const;
    [[nodiscard]] Formula radial_profile() const { return formula("r", {}); }
    [[nodiscard]] Formula waveform() const { return profile(0, {"t"}); }
    /// The x, y and z components of a vector.
    [[nodiscard]] std::array<Formula, 3> profiles(int dimensions, Words arguments = {}) const;
    [[nodiscard]] Point vector() const;
    [[nodiscard]] Point point(int dimensions) const;
    /// Empty unless it is a string.
    [[nodiscard]] std::string text() const { return node_->value_or(std::string()); }

    /// The index of this string among the words.
    [[nodiscard]] int index_in(std::span<const std::string_view> words) const;
    template <class Enum>
    [[nodiscard]] Enum choice(Words words) const {
        return Enum(index_in(words));
    }

    [[nodiscard]] bool is_list() const { return node_->is_array(); }
    /// A single value is a list of one.
    [[nodiscard]] std::vector<Value> items() const;
    [[nodiscard]] std::vector<Value> per_axis(int dimensions) const;

    [[nodiscard]] const std::string& place() const { return place_; }
    template <class... Values>
    [[nodiscard]] InputError error(fmt::format_string<Values...> message, Values&&... values) const {
        return input_error("{} {}", place_, fmt::format(message, std::forward<Values>(values)...));
    }

private:
    [[nodiscard]] Formula formula(std::string_view coordinates, Words arguments) const;

    const toml::node* node_;
    std::string place_;
    const Constants* constants_;
};

class Section {
public:
    Section(TableReader table, const Constants& constants) : table_(std::move(table)), constants_(constants) {}

    /// A table whose keys are the user's names. It reads as empty if it is absent.
    Section section(std::string_view key) { return {table_.table(key), constants_}; }
    /// A table that may have only these keys.
    Section section(std::string_view key, Words known);

    /// The same, if `name` is the user's for one of several such tables, as in [species.electrons].
    Section named_section(const std::string& name, std::string_view example, Words known);
    /// Throws unless a key that the user chose could name a column or a dataset.
    void require_name(const std::string& name) const;

    /// In the file's order.
    [[nodiscard]] std::vector<std::string> keys() const { return table_.keys(); }
    [[nodiscard]] bool is_table(std::string_view key) const { return table_.has_table(key); }
    [[nodiscard]] const Constants& constants() const { return constants_; }

    std::optional<Value> find(std::string_view key);
    /// `meaning` says what to write, if the key is missing.
    Value need(std::string_view key, std::string_view meaning);
    /// For two keys that are alternatives; at most one is returned. Overriding either key drops the file's other one.
    std::pair<std::optional<Value>, std::optional<Value>> either(std::string_view first, std::string_view second);
    /// Throws if the key is there.
    void refuse(std::string_view key, std::string_view reason) const;
    /// For a key that belongs with the key `owner`, which is not in use. Throws, unless an override has dropped both.
    void refuse_without(std::string_view key, std::string_view owner, std::string_view reason) const;

    [[nodiscard]] InputError error(std::string_view key, std::string_view message) const {
        return table_.error(key, message);
    }

private:
    TableReader table_;
    const Constants& constants_;
};

}  // namespace trine::particles
