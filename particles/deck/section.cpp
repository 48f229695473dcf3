#include "particles/deck/section.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace trine::particles {
namespace {

constexpr double whole_tolerance = 1e-13;  // relative: "0.3/0.1" is a little under 3

}  // namespace

bool Value::flag() const {
    if (!node_->is_boolean()) throw error("must be true or false");
    return node_->as_boolean()->get();
}

double Value::number() const { return profile(0)({}); }

double Value::number(double least, double most, std::string_view unit) const {
    const double value = number();
    if (value >= least && value <= most) return value;
    throw error("must be from {:g} to {:g}{}{}, and is {:g}", least, most, unit.empty() ? "" : " ", unit, value);
}

double Value::positive() const {
    const double value = number();
    if (value <= 0) throw error("must be positive, and is {:g}", value);
    return value;
}

std::int64_t Value::whole(std::int64_t least, std::int64_t most) const {
    const std::optional<std::int64_t> exact = node_->value_exact<std::int64_t>();  // a seed may not fit in a double
    if (exact && *exact >= least && *exact <= most) return *exact;
    const double value = number(), rounded = std::round(value);
    const bool is_whole = std::abs(value - rounded) <= whole_tolerance * std::abs(rounded);
    if (is_whole && rounded >= double(least) && rounded < double(most) + 1) return std::int64_t(rounded);
    throw error("must be a whole number from {} to {}, and is {}", least, most, value);
}

Formula Value::not_negative(int dimensions, Words arguments) const {
    const Formula formula = profile(dimensions, arguments);
    if (formula.constant().value_or(0) < 0) throw error("must not be negative, and is {:g}", *formula.constant());
    return formula;
}

Formula Value::formula(std::string_view coordinates, Words arguments) const {
    if (node_->is_string()) return {text(), *constants_, coordinates, place_, arguments};
    if (!node_->is_number()) throw error("must be a number, or a formula in quotes");
    const double value = node_->is_integer() ? double(node_->as_integer()->get()) : node_->as_floating_point()->get();
    if (!std::isfinite(value)) throw error("must be finite, and is {}", value);
    return {value, place_};
}

std::array<Formula, 3> Value::profiles(int dimensions, Words arguments) const {
    const std::vector<Value> parts = items();
    if (parts.size() != 3) throw error("must have three components, as in [x, y, z], and has {}", parts.size());
    return {parts[0].profile(dimensions, arguments), parts[1].profile(dimensions, arguments),
            parts[2].profile(dimensions, arguments)};
}

Point Value::vector() const {
    const auto [x, y, z] = profiles(0);
    return {x({}), y({}), z({})};
}

Point Value::point(int dimensions) const {
    Point point{};
    std::ranges::transform(per_axis(dimensions), point.begin(), [](const Value& item) { return item.number(); });
    return point;
}

int Value::index_in(std::span<const std::string_view> words) const {
    const auto found = std::ranges::find(words, text());
    if (found != words.end()) return int(found - words.begin());
    throw error("must be one of {}, and is {}", fmt::join(words, ", "),
                node_->is_string() ? fmt::format("'{}'", text()) : "not a string");
}

std::vector<Value> Value::items() const {
    if (!is_list()) return {*this};
    std::vector<Value> items;
    for (const toml::node& item : *node_->as_array()) items.emplace_back(item, place_, *constants_);
    return items;
}

std::vector<Value> Value::per_axis(int dimensions) const {
    std::vector<Value> values = items();
    if (std::ssize(values) == dimensions) return values;
    throw error("must have an entry for each axis of the {}D grid, and has {}", dimensions, values.size());
}

Section Section::section(std::string_view key, Words known) {
    Section inner = section(key);
    inner.table_.allow_only(known);
    return inner;
}

Section Section::named_section(const std::string& name, std::string_view example, Words known) {
    require_name(name);
    if (!is_table(name)) throw error(name, fmt::format("must be a table: {}", example));
    return section(name, known);
}

void Section::require_name(const std::string& name) const {
    constexpr std::size_t longest = 64;
    if (is_name(name) && name.size() <= longest) return;
    throw error(name,
                fmt::format("must be named by a letter, then letters, digits and '_', at most {} in all", longest));
}

std::optional<Value> Section::find(std::string_view key) {
    const toml::node* node = table_.find(key);
    if (node == nullptr) return std::nullopt;
    return Value(*node, table_.place(key), constants_);
}

Value Section::need(std::string_view key, std::string_view meaning) {
    if (!table_.has(key)) throw error(key, fmt::format("is missing: it is {}", meaning));
    return *find(key);
}

std::pair<std::optional<Value>, std::optional<Value>> Section::either(std::string_view first, std::string_view second) {
    if (table_.has_override(first) && !table_.has_override(second)) return {find(first), std::nullopt};
    if (table_.has_override(second) && !table_.has_override(first)) return {std::nullopt, find(second)};
    if (table_.has(first)) refuse(second, fmt::format("and {} say the same thing; give only one", first));
    return {find(first), find(second)};
}

void Section::refuse(std::string_view key, std::string_view reason) const {
    if (table_.has(key)) throw error(key, reason);
}

void Section::refuse_without(std::string_view key, std::string_view owner, std::string_view reason) const {
    if (!table_.has(owner) || table_.has_override(key)) refuse(key, reason);
}

}  // namespace trine::particles
