#include "particles/deck/formula.h"

#include <fmt/ranges.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "foundation/error.h"
#include "foundation/text/spelling.h"

namespace trine::particles {
namespace {

constexpr std::array<std::string_view, 3> coordinate_names{"x", "y", "z"};
constexpr std::size_t longest_formula = 16'000;  // muParser's own limit is a little higher

// Our own lists, because muParser's vary with its version, and so does the base of its `log`.
template <class... Arguments>
struct Function {
    const char* name;
    double (*call)(Arguments...);
};
constexpr Function<double> unary_functions[] = {
    {"sqrt", std::sqrt}, {"exp", std::exp},     {"log", std::log},    {"log10", std::log10}, {"sin", std::sin},
    {"cos", std::cos},   {"tan", std::tan},     {"asin", std::asin},  {"acos", std::acos},   {"atan", std::atan},
    {"sinh", std::sinh}, {"cosh", std::cosh},   {"tanh", std::tanh},  {"erf", std::erf},     {"abs", std::fabs},
    {"ceil", std::ceil}, {"floor", std::floor}, {"round", std::round}};
constexpr Function<double, double> binary_functions[] = {
    {"atan2", std::atan2}, {"min", std::fmin}, {"max", std::fmax}, {"mod", std::fmod}};

std::vector<std::string_view> function_names() {
    std::vector<std::string_view> names;
    for (const auto& function : unary_functions) names.emplace_back(function.name);
    for (const auto& function : binary_functions) names.emplace_back(function.name);
    return names;
}

bool contains(std::span<const std::string_view> names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

// Unlike those of <cctype>, these do not depend on the locale.
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

void check_name(const std::string& name, const Constants& constants, const std::vector<std::string>& variables,
                const std::string& source) {
    std::vector<std::string_view> known(variables.begin(), variables.end());
    if (contains(known, name) && constants.contains(name))
        throw input_error("{} uses '{}', which is a variable there, and also a constant; rename that", source, name);
    for (const auto& constant : constants) known.emplace_back(constant.first);
    for (std::string_view function : function_names()) known.push_back(function);
    if (contains(known, name)) return;

    if (!contains(coordinate_names, name) && name != "t") {
        throw input_error("{} uses '{}', which is not a constant or a function. The nearest is '{}'", source, name,
                          nearest_word(name, known));
    }
    if (variables.empty()) throw input_error("{} is one number, and so cannot depend on {}", source, name);
    if (variables[0] != "x" || variables.back().size() > 1 || variables.back() == "t" || name == "t")
        throw input_error("{} uses {}, and may depend only on {}", source, name, fmt::join(variables, ", "));
    throw input_error("{} uses {}, and a {}D grid has only {}", source, name, variables.size(),
                      fmt::join(variables, " and "));
}

/// muParser would take "x = 1" and change x.
bool assigns(std::string_view text) {
    for (std::size_t at = text.find_first_of("=<>!"); at != text.npos; at = text.find_first_of("=<>!", at + 1)) {
        if (text.substr(at + 1).starts_with('=')) {
            ++at;
        } else if (text[at] == '=') {
            return true;
        }
    }
    return false;
}

std::string with_carets(std::string text) {
    for (std::size_t at = text.find("**"); at != text.npos; at = text.find("**", at)) text.replace(at, 2, "^ ");
    return text;
}

}  // namespace

/// It cannot be copied, because muParser holds the addresses of its values.
struct Formula::Parser {
    Parser(std::string formula, Constants values, std::vector<std::string> names)
        : text(std::move(formula)), constants(std::move(values)), variables(std::move(names)) {
        parser.ClearConst();
        parser.ClearFun();
        for (const auto& function : unary_functions) parser.DefineFun(function.name, function.call);
        for (const auto& function : binary_functions) parser.DefineFun(function.name, function.call);
        for (const auto& [name, value] : constants) parser.DefineConst(name, value);
        for (const std::string& name : variables) parser.DefineVar(name, &value_of(name));
        // The optimiser cuts the operands of && and || to integers, and so takes 0.5 as false.
        parser.EnableOptimizer(text.find_first_of("&|") == std::string::npos);
        parser.SetExpr(text);
    }
    Parser(const Parser&) = delete;

    double& value_of(std::string_view name) {
        if (name == "t") return arguments.t;
        if (name == "energy") return arguments.energy;
        return name == "r" ? point[0] : (name[0] == 'u' ? arguments.u : point).at(name.back() - 'x');
    }

    std::string text;
    Constants constants;
    std::vector<std::string> variables;
    Point point{};
    Arguments arguments;
    mu::Parser parser;
};

Formula::Formula(double value, std::string source) : value_(value), source_(std::move(source)) {}

Formula::Formula(const std::string& text, const Constants& constants, std::string_view coordinates, std::string source,
                 std::initializer_list<std::string_view> arguments)
    : source_(std::move(source)) {
    std::vector<std::string> variables;
    for (const char letter : coordinates) variables.push_back({letter});
    variables.insert(variables.end(), arguments.begin(), arguments.end());
    if (text.size() > longest_formula) throw input_error("{} may have {} characters", source_, longest_formula);
    Constants used;
    bool varies = false;
    for (const std::string& name : names_in(text)) {
        check_name(name, constants, variables, source_);
        if (constants.contains(name)) used[name] = constants.at(name);
        varies |= std::ranges::count(variables, name) > 0;
    }
    if (assigns(text)) throw input_error("{} has '=' in its formula; to compare, write '=='", source_);
    try {
        parser_ = std::make_unique<Parser>(with_carets(text), std::move(used), variables);
        value_ = parser_->parser.Eval();
    } catch (const mu::ParserError& error) {
        throw input_error("{} cannot be read as a formula: {}", source_, error.GetMsg());
    }
    if (parser_->parser.GetNumResults() != 1) {
        throw input_error("{} has a comma outside a function's arguments; the decimal mark is '.'", source_);
    }
    if (varies) return;
    parser_.reset();
    if (!std::isfinite(value_)) throw input_error("{} must be finite, and comes to {}", source_, value_);
}

Formula::Formula(const Formula& other) { *this = other; }

Formula& Formula::operator=(const Formula& other) {
    if (this == &other) return *this;
    const Parser* from = other.parser_.get();
    parser_ = from != nullptr ? std::make_unique<Parser>(from->text, from->constants, from->variables) : nullptr;
    value_ = other.value_;
    source_ = other.source_;
    return *this;
}

Formula::~Formula() = default;

std::optional<double> Formula::constant() const { return parser_ ? std::nullopt : std::optional(value_); }

bool Formula::uses(std::string_view variable) const {
    return parser_ && std::ranges::count(parser_->variables, variable) > 0 &&
           std::ranges::count(names_in(parser_->text), variable) > 0;
}

double Formula::operator()(const Point& point, const Arguments& arguments) const {
    if (!parser_) return value_;
    parser_->point = point;
    parser_->arguments = arguments;
    const double value = parser_->parser.Eval();
    if (std::isfinite(value)) return value;
    std::vector<std::string> where;
    for (const std::string& name : parser_->variables)
        where.push_back(fmt::format("{} = {:g}", name, parser_->value_of(name)));
    throw input_error("{} is not finite at {}", source_, fmt::join(where, ", "));
}

std::vector<std::string> names_in(std::string_view text) {
    std::vector<std::string> names;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t first = at++;
        if (!is_in_name(text[first])) continue;
        const bool number = is_digit(text[first]);  // which may hold letters, as "1.e5" does
        while (at < text.size() && (is_in_name(text[at]) || (number && text[at] == '.'))) ++at;
        if (!number) names.emplace_back(text.substr(first, at - first));
    }
    return names;
}

bool is_reserved(std::string_view name) { return contains(coordinate_names, name) || contains(function_names(), name); }

bool is_name(std::string_view text) {
    return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, is_in_name);
}

}  // namespace trine::particles
