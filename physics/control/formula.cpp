// A recursive-descent parser of this grammar:
//
//     formula    = {word "=" comparison ";"} comparison
//     comparison = sum [("<" | ">") sum]
//     sum        = product {("+" | "-") product}
//     product    = signed {("*" | "/") signed}
//     signed     = ("-" | "+") signed | indexed [("^" | "**") signed]
//     indexed    = primary {"." ("x" | "y" | "z") | "[" integer "]"}
//     primary    = number | word | "(" comparison ")" | "[" list "]"
//                | function "(" list ")" | (quantity | "goal") "(" [name {"," name}] ")"
#include "physics/control/formula.h"

#include <charconv>
#include <numbers>

#include "foundation/text/spelling.h"
#include "physics/control/formula_functions.h"
#include "physics/control/quantities.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr std::size_t max_characters = 1 << 13;
constexpr int max_nesting = 64;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

int stack_depth_of(const Program& program) {
    int depth = 0, deepest = 0;
    for (const CostInstruction& instruction : program) {
        depth += int(instruction.operation < APPLY_NEGATE) - int(instruction.operation >= APPLY_ADD);
        deepest = std::max(deepest, depth);
    }
    return deepest;
}

class FormulaParser {
public:
    FormulaParser(std::string_view text, const FormulaNames& names) : rest_(text), names_(names) {}

    Programs whole() {
        while (define()) expect(";");
        Programs value = comparison();
        if (!skip_spaces().empty()) throw InputError("an operator is missing");
        return value;
    }

    [[nodiscard]] std::string_view rest() const { return rest_; }

private:
    std::string_view skip_spaces() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return rest_;
    }

    bool take(std::string_view token) {
        if (!skip_spaces().starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!take(token)) throw input_error("'{}' is missing", token);
    }

    std::string take_first(std::size_t count) {
        const std::string taken(rest_.substr(0, count));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string word() {
        skip_spaces();
        return take_first(std::ranges::find_if_not(rest_, is_word_character) - rest_.begin());
    }

    template <class Number>
    Number number() {
        Number value{};
        skip_spaces();
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc())
            throw InputError(error == std::errc::invalid_argument ? "a number is missing" : "a number is out of range");
        rest_.remove_prefix(end - rest_.data());
        return value;
    }

    /// A name is in either kind of quotes, or has no comma, parenthesis or space.
    std::string name() {
        for (const std::string_view quote : {"\"", "'"}) {
            if (!take(quote)) continue;
            std::string quoted = take_first(rest_.find(quote));
            expect(quote);
            return quoted;
        }
        std::string bare = take_first(rest_.find_first_of(",() \t\r\n"));
        if (bare.empty()) throw InputError("a name is missing");
        return bare;
    }

    template <class Item>
    std::vector<Item> list_until(std::string_view end, Item (FormulaParser::*item)()) {
        std::vector<Item> items;
        if (take(end)) return items;
        do {
            items.push_back((this->*item)());
        } while (take(","));
        expect(end);
        return items;
    }

    /// Returns false, and takes nothing, unless a definition comes next.
    bool define() {
        const std::string_view before = rest_;
        const std::string defined = word();
        if (defined.empty() || !take("=")) {
            rest_ = before;
            return false;
        }
        Programs value = comparison();
        if (!variables_.emplace(defined, std::move(value)).second)
            throw input_error("'{}' is defined already", defined);
        return true;
    }

    Programs comparison() {
        Programs left = sum();
        if (take("<")) return combined(APPLY_LESS, left, sum());
        if (take(">")) return combined(APPLY_LESS, sum(), left);
        return left;
    }

    Programs sum() {
        Programs value = product();
        for (bool adds = false; (adds = take("+")) || take("-");)
            value = combined(adds ? APPLY_ADD : APPLY_SUBTRACT, value, product());
        return value;
    }

    Programs product() {
        Programs value = signed_power();
        for (bool divides = false; (divides = take("/")) || take("*");)
            value = combined(divides ? APPLY_DIVIDE : APPLY_MULTIPLY, value, signed_power());
        return value;
    }

    Programs signed_power() {
        if (++nesting_ > max_nesting) throw input_error("it is nested over {} deep", max_nesting);
        Programs value;
        if (take("-")) {
            value = applied(APPLY_NEGATE, signed_power());
        } else if (take("+")) {
            value = signed_power();
        } else {
            value = indexed();
            if (take("^") || take("**")) value = power(value, signed_power());
        }
        --nesting_;
        return value;
    }

    Programs indexed() {
        Programs value = primary();
        for (bool is_named = false; (is_named = take(".")) || take("[");) {
            const std::size_t index = is_named ? axis() : number<std::size_t>();
            if (!is_named) expect("]");
            if (index >= value.size()) throw input_error("a vector of {} has no element {}", value.size(), index);
            value = {value[index]};
        }
        return value;
    }

    std::size_t axis() {
        const std::string given = word();
        if (given != "x" && given != "y" && given != "z") throw input_error("'{}' is not x, y or z", given);
        return given[0] - 'x';
    }

    Programs primary() {
        if (take("(")) {
            Programs value = comparison();
            expect(")");
            return value;
        }
        if (take("[")) return vector();
        if (rest_.find_first_of("0123456789.") == 0) return constant(number<float>());
        const std::string given = word();
        if (given.empty()) throw InputError("a value is missing");
        const auto variable = variables_.find(given);
        return variable != variables_.end() && !skip_spaces().starts_with('(') ? variable->second : call(given);
    }

    Programs vector() {
        Programs value;
        do {
            value = concatenated(std::move(value), comparison());
        } while (take(","));
        expect("]");
        return value;
    }

    Programs call(const std::string& given) {
        const auto function = std::ranges::find(formula_functions(), given, &FormulaFunction::name);
        const auto* const quantity = std::ranges::find(quantity_names, given);
        const bool is_function = function != formula_functions().end();
        if (!is_function && quantity == quantity_names.end() && given != "goal") throw unknown(given);
        expect("(");
        if (is_function) {
            const std::vector<Programs> arguments = list_until(")", &FormulaParser::comparison);
            if (arguments.size() != function->argument_count) {
                throw input_error("the arguments of {} must number {}, and there are {}", given,
                                  function->argument_count, arguments.size());
            }
            return function->call(arguments);
        }
        std::vector<std::string> of = list_until(")", &FormulaParser::name);
        if (given != "goal") return read(Quantity(quantity - quantity_names.begin()), std::move(of));
        if (of.size() != 1) throw InputError("goal takes the name of one term");
        return names_.goal_of(of[0]);
    }

    /// The second name of a frame's or a geom's quantity is what that is relative to.
    Programs read(Quantity quantity, std::vector<std::string> of) const {
        Term term{.quantity = quantity, .of = std::move(of)};
        if (!is_of_labels(term) && term.of.size() == 2) {
            term.relative_to = term.of.back();
            term.of.pop_back();
        }
        return names_.read(term);
    }

    [[nodiscard]] InputError unknown(const std::string& given) const {
        std::vector<std::string_view> known{"goal"};
        for (const auto& [variable, value] : variables_) known.push_back(variable);
        known.insert(known.end(), quantity_names.begin(), quantity_names.end());
        for (const FormulaFunction& function : formula_functions()) known.push_back(function.name);
        return input_error("'{}' is no variable, function or quantity; the nearest is '{}'", given,
                           nearest_word(given, known));
    }

    std::string_view rest_;
    const FormulaNames& names_;
    std::map<std::string, Programs> variables_{{"time", {pushing(PUSH_TIME)}},
                                               {"pi", constant(std::numbers::pi_v<float>)}};
    int nesting_ = 0;
};

}  // namespace

Programs compile_formula(std::string_view text, const FormulaNames& names) {
    if (text.size() > max_characters) throw input_error("its formula has over {} characters", max_characters);
    FormulaParser parser(text, names);
    Programs value;
    try {
        value = parser.whole();
    } catch (const InputError& error) {
        constexpr std::size_t shown = 30;
        const std::string_view read = text.substr(0, text.size() - parser.rest().size());
        throw input_error("in its formula, after '{}': {}", read.substr(read.size() - std::min(read.size(), shown)),
                          error.what());
    }
    if (std::ranges::any_of(value, [](const Program& program) { return stack_depth_of(program) > COST_STACK_DEPTH; }))
        throw input_error("its formula needs a stack depth of over {}", COST_STACK_DEPTH);
    return value;
}

}  // namespace trine::physics
