#include "particles/tokamak/geqdsk_records.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <sstream>

#include "foundation/error.h"
#include "foundation/text/decimal.h"
#include "foundation/text/text_file.h"

namespace trine::tokamak {
namespace {

constexpr TextFormat geqdsk_format{.name = "a G-EQDSK file", .max_mebibytes = 256};
constexpr int min_knots = 4, max_knots = 2049;
constexpr double max_cell_aspect = 1000;  // surfaces are sought in steps of a cell's shorter side
constexpr std::string_view blanks = " \t\r\n", digits = "0123456789";

bool starts_with_one_of(std::string_view text, std::string_view characters) {
    return !text.empty() && characters.find(text.front()) != std::string_view::npos;
}

/// Removes the start of `text` that is made of these characters, and returns it.
std::string_view take(std::string_view& text, std::string_view characters, std::size_t most = std::string_view::npos) {
    const std::string_view taken = text.substr(0, std::min(text.find_first_not_of(characters), most));
    text.remove_prefix(taken.size());
    return taken;
}

/// What follows a mantissa: "E+05", "d-3", or Fortran's "-105", which has no room for the letter. Returns the sign and
/// the digits, or nothing if there is no exponent.
std::string_view take_exponent(std::string_view& text) {
    std::string_view rest = text;
    const bool has_letter = !take(rest, "EeDd", 1).empty();
    const char* start = rest.data();
    const bool has_sign = !take(rest, "+-", 1).empty();
    const std::size_t count = take(rest, digits).size();
    if (has_letter ? count == 0 : !has_sign || count != 3 || starts_with_one_of(rest, ".EeDd")) return {};

    // In 1.5E+012.5E+01 the third digit starts the next number.
    const char* end = rest.data() - (count > 2 && rest.starts_with('.') ? 1 : 0);
    text.remove_prefix(end - text.data());
    return {start, end};
}

/// A real as Fortran or C writes it. It may touch the next.
std::optional<double> take_real(std::string_view& text) {
    std::string_view rest = text;
    const double sign = take(rest, "+-", 1) == "-" ? -1 : 1;
    std::string spelt(take(rest, "0123456789."));
    std::string_view exponent;
    if (spelt.empty()) {
        spelt = take(rest, "AFINTYafinty");  // NaN, Inf or Infinity
    } else if (exponent = take_exponent(rest); !exponent.empty()) {
        spelt.append("e").append(exponent);
    }
    const bool ends = rest.empty() || starts_with_one_of(rest, " \t\r\n+-") || starts_with_one_of(rest, digits);

    double value = 0;
    const auto [end, failure] = std::from_chars(spelt.data(), spelt.data() + spelt.size(), value);
    if (!ends || failure == std::errc::invalid_argument || end != spelt.data() + spelt.size()) return std::nullopt;
    if (failure == std::errc::result_out_of_range) value = exponent.starts_with('-') ? 0 : HUGE_VAL;
    text = rest;
    return sign * value;
}

class Parser {
public:
    Parser(std::string_view text, std::string file) : rest_(text), file_(std::move(file)) {}

    /// The first line, and the five numbers after it.
    void read_grid(GeqdskRecords& records) {
        const auto [columns, rows] = grid_size();
        if (std::min(columns, rows) < min_knots || std::max(columns, rows) > max_knots) {
            throw error("the grid has {} x {} points, but needs {} to {} each way", columns, rows, min_knots,
                        max_knots);
        }
        const std::vector<double> extent = reals(5, "the grid's extent");
        const double width = extent[0], height = extent[1], left = extent[3], middle = extent[4];
        records.R = {left, left + width, int(columns)};
        records.Z = {middle - height / 2, middle + height / 2, int(rows)};
    }

    GeqdskRecords read() {
        GeqdskRecords records;
        read_grid(records);
        const double width = records.R.last - records.R.first, height = records.Z.last - records.Z.first;
        if (width <= 0 || height <= 0) throw error("the grid is {:g} by {:g} m, which is not positive", width, height);
        if (records.R.first < 0) throw error("the grid starts at R = {:g} m, which is negative", records.R.first);
        const double across = records.R.spacing(), up = records.Z.spacing();
        if (std::max(across, up) > max_cell_aspect * std::min(across, up)) {
            throw error("the grid's cells are {:g} by {:g} m, and one side may be at most {:g} times the other", across,
                        up, max_cell_aspect);
        }

        records.lines.axis = next_line();
        const std::vector<double> first = reals(5, "the header");
        records.lines.current = next_line();
        const std::vector<double> copy = reals(10, "the header");
        records.first = {{first[0], first[1]}, first[2], first[3]};
        records.copy = {{copy[3], copy[5]}, copy[1], copy[7]};
        records.current = copy[0];

        const int columns = records.R.count;
        records.lines.toroidal = next_line();
        records.toroidal = reals(columns, "F");
        for (const char* unused : {"the pressure", "FF'", "p'"}) reals(columns, unused);
        records.flux = reals(columns * records.Z.count, "psi");
        for (int i = 0; i < columns; ++i) records.q.push_back(real(i, columns, "q"));  // it diverges at a separatrix

        if (at_end()) return records;
        const auto [boundary, limiter] = outline_sizes(records);
        records.boundary = outline(boundary, "the boundary");
        records.limiter = outline(limiter, "the limiter");
        return records;
    }

private:
    using Sizes = std::pair<std::int64_t, std::int64_t>;

    template <class... Values>
    [[nodiscard]] InputError error(fmt::format_string<Values...> message, Values&&... values) const {
        return input_error("{}:{}: {}", file_, line_, fmt::format(message, std::forward<Values>(values)...));
    }

    /// Moves to the next word, if there is one.
    bool at_end() {
        const std::string_view skipped = take(rest_, blanks);
        if (!rest_.empty()) line_ += int(std::ranges::count(skipped, '\n'));
        return rest_.empty();
    }

    int next_line() { return at_end() ? line_ + 1 : line_; }

    std::string_view take_until(std::string_view ends) {
        const std::string_view taken = rest_.substr(0, rest_.find_first_of(ends));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    /// The start of a text, fit to print.
    static std::string quoted(std::string_view text) {
        std::string start(text.substr(0, std::min<std::size_t>(text.find_first_of(blanks), 24)));
        std::ranges::replace_if(
            start, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
        return "'" + start + "'";
    }

    /// In fields of four characters, a second number from 1000 up touches the first.
    static std::optional<Sizes> touching_sizes(std::int64_t both) {
        if (both < 10'000 || both % 10'000 < 1000) return std::nullopt;
        return Sizes{both / 10'000 % 10'000, both % 10'000};
    }

    Sizes grid_size() {
        if (at_end()) throw error("the file is empty");
        const std::string title(take_until("\r\n"));

        std::vector<std::int64_t> numbers;
        std::istringstream words(title);
        for (std::string word; words >> word;) {
            if (const auto number = parse_number<std::int64_t>(word)) numbers.push_back(*number);
        }
        const auto touching = numbers.empty() ? std::nullopt : touching_sizes(numbers.back());
        if (touching && touching->second <= max_knots) return *touching;
        if (numbers.size() < 2) throw error("a G-EQDSK file's first line must end with the grid's size, as in 129 129");
        const std::int64_t columns = numbers[numbers.size() - 2];
        const auto after_unused = touching_sizes(columns);  // the number before the sizes means nothing
        return {after_unused ? after_unused->second : columns, numbers.back()};
    }

    Sizes outline_sizes(const GeqdskRecords& records) {
        const auto count = [&] {
            const std::string_view word = at_end() ? "" : take_until(blanks);
            if (word.empty()) throw error("the file ends before the number of the limiter's points");
            const auto number = parse_number<std::int64_t>(word);
            if (number && *number >= 0 && *number <= std::numeric_limits<int>::max()) return *number;
            throw error(
                "expected the numbers of boundary and limiter points, but found {}: the arrays before it may not "
                "be those of the first line's {} x {} grid",
                quoted(word), records.R.count, records.Z.count);
        };
        const std::int64_t boundary = count();
        if (const auto sizes = touching_sizes(boundary); sizes && starts_with_one_of(rest_, "\r\n")) return *sizes;
        return {boundary, count()};
    }

    double real(std::int64_t index, std::int64_t count, std::string_view what) {
        if (at_end()) throw error("the file ends in {}, after {} of its {} numbers", what, index, count);
        const auto value = take_real(rest_);
        if (!value) throw error("{} in {} is not a number", quoted(rest_), what);
        return *value;
    }

    /// The vector grows as it is read, so a false count allocates no memory.
    std::vector<double> reals(std::int64_t count, std::string_view what) {
        std::vector<double> values;
        for (std::int64_t i = 0; i < count; ++i) {
            values.push_back(real(i, count, what));
            if (!std::isfinite(values.back())) throw error("number {} of {} is not finite", i + 1, what);
        }
        return values;
    }

    Outline outline(std::int64_t points, std::string_view what) {
        const std::vector<double> values = reals(2 * points, what);
        Outline result;
        for (std::int64_t i = 0; i < points; ++i) result.push_back({values[2 * i], values[2 * i + 1]});
        return result;
    }

    std::string_view rest_;
    std::string file_;
    int line_ = 1;
};

}  // namespace

GeqdskRecords read_geqdsk_records(const std::filesystem::path& file) {
    const std::string text = read_text_file(file, geqdsk_format);
    return Parser(text, file.string()).read();
}

bool starts_as_geqdsk(const std::filesystem::path& file) {
    const std::string start = read_text_opening(file);
    try {
        GeqdskRecords records;
        Parser(start, file.string()).read_grid(records);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace trine::tokamak
