#include "physics/task/csv_reader.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "foundation/text/decimal.h"
#include "foundation/text/text_file.h"

namespace trine::physics {
namespace {

constexpr TextFormat csv_format{.name = "a CSV file", .max_mebibytes = 1024, .may_be_pipe = true};
constexpr std::size_t max_columns = 1'000'000, longest_field = 4096;
constexpr int max_title_lines = 100;
constexpr std::string_view time_name = "time", separators = ",;\t", minus_sign = "\u2212";

std::string_view without_leading(std::string_view text, std::string_view letters) {
    return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

/// In lower case, and without spaces or quotes around it.
std::string folded(std::string_view name) {
    constexpr std::string_view padding = " \t\"";
    std::string lower(without_leading(name.substr(0, name.find_last_not_of(padding) + 1), padding));
    for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    return lower;
}

/// It ignores quotes, which a title line need not close.
bool has_time_column(std::string_view line, char separator) {
    for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
        end = std::min(line.find(separator, start), line.size());
        if (end - start <= longest_field && folded(line.substr(start, end - start)) == time_name) return true;
    }
    return false;
}

bool starts_with_number(std::string_view line) {
    line = without_leading(line, ",;\t \"");
    return parse_decimal(line.substr(0, line.find_first_of(",;\t\""))).has_value();
}

/// Whether the comma may be a thousands separator, as in "1,250" but not in "0,250" or "1,25".
bool may_mark_thousands(std::string_view number) {
    constexpr std::size_t group = 3;
    number = without_leading(number, "+-");
    const std::size_t comma = number.find(',');
    return comma >= 1 && comma <= group && number.size() == comma + 1 + group && number[0] != '0' &&
           number.find_first_not_of("0123456789,") == number.npos;
}

}  // namespace

CsvReader::CsvReader(const std::filesystem::path& file, std::string_view rows, std::vector<std::string> known)
    : file_(file.string()), text_(read_text_file(file, csv_format)) {
    if (text_.find('\0') != std::string::npos) throw input_error("{} is not text: it has NUL bytes", file_);
    find_header();
    if (!take_fields()) throw input_error("{} is empty; it needs a header, then rows of {}", file_, rows);
    known.emplace_back(time_name);
    name_columns(known);
}

/// Moves to the header, or stays at the top if there is none. A comment line is the header, as NumPy writes it, only if
/// no other line is.
void CsvReader::find_header() {
    std::size_t start = 0;
    for (int above = 0; above <= max_title_lines && start < text_.size(); ++above) {
        const std::string_view line = first_line(std::string_view(text_).substr(start));
        const bool is_comment = line.starts_with('#');
        const std::string_view names = is_comment ? without_leading(line, "# ") : line;
        const auto found = std::ranges::find_if(separators, [&](char mark) { return has_time_column(names, mark); });
        if (found != separators.end()) {
            separator_ = *found;
            at_ = names.data() - text_.data();
            line_ = above;
            if (!is_comment) return;
        }
        if (starts_with_number(line)) return;
        start += line.size() + 1;
    }
}

void CsvReader::name_columns(const std::vector<std::string>& known) {
    margin_ = std::ranges::find_if_not(fields_, &std::string::empty) - fields_.begin();
    header_.assign(fields_.begin() + std::ptrdiff_t(margin_), fields_.end());
    std::map<std::string, std::set<std::string>> spellings;
    for (const std::string& name : known) spellings[folded(name)].insert(name);
    for (std::string& name : header_) {
        const auto found = spellings.find(folded(name));
        if (found != spellings.end() && found->second.size() == 1) name = *found->second.begin();
    }
    if (std::ranges::count(header_, time_name) == 0) {
        throw error(fmt::format("the header has no 'time' column between commas, semicolons or tabs; it is '{:.200}'",
                                first_line(std::string_view(text_).substr(line_start_))));
    }
    std::set<std::string_view> seen;
    for (const std::string& name : header_) {
        if (name.empty()) throw error(fmt::format("column {} has no name", margin_ + seen.size() + 1));
        if (!seen.insert(name).second) throw error(fmt::format("the column '{}' is there twice", name));
    }
}

bool CsvReader::take(char expected) {
    const bool found = at_ < text_.size() && text_[at_] == expected;
    if (found) ++at_;
    return found;
}

std::string CsvReader::take_field() {
    const std::size_t first = at_;
    const auto skip_spaces = [this] {
        at_ = std::min(text_.find_first_not_of(separator_ == '\t' ? " " : " \t", at_), text_.size());
    };
    const auto take_until = [&](char stop) {
        const std::size_t start = at_;
        for (; at_ - first <= longest_field; ++at_) {
            const bool ends = at_ == text_.size() || text_[at_] == stop || text_[at_] == '\n';
            if (ends) return text_.substr(start, at_ - start);
        }
        throw error(fmt::format("a field is longer than {} bytes", longest_field));
    };

    skip_spaces();
    if (!take('"')) {
        std::string field = take_until(separator_);
        return field.erase(field.find_last_not_of(" \t") + 1);
    }
    for (std::string field;; field += '"') {
        field += take_until('"');
        if (!take('"')) throw error("a quote is not closed");
        if (take('"')) continue;
        skip_spaces();
        if (!take_until(separator_).empty()) throw error("a closing quote must end its field");
        return field;
    }
}

/// Reads the fields of the next line that has any, up to the last one that is not empty.
bool CsvReader::take_fields() {
    for (fields_.clear(); fields_.empty() && at_ < text_.size(); take('\n')) {
        ++line_;
        line_start_ = at_;
        do {
            if (fields_.size() == max_columns) throw error(fmt::format("a row may have {} columns", max_columns));
            fields_.push_back(take_field());
        } while (take(separator_));
        while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
    }
    return !fields_.empty();
}

bool CsvReader::next_row() {
    if (!take_fields()) {
        if (comma_doubt_ && !comma_is_decimal_) throw InputError(*comma_doubt_);
        return false;
    }
    const std::size_t first = std::ranges::find_if_not(fields_, &std::string::empty) - fields_.begin();
    if (first < margin_) {
        throw error(fmt::format("column {} has a value and no name; if it numbers the rows, leave it out", first + 1));
    }
    const std::size_t count = fields_.size() - margin_;
    if (count == header_.size()) return true;
    const bool may_be_split = count > header_.size() && separator_ == ',';
    throw error(fmt::format("the row has {} values, and the header has {} columns{}", count, header_.size(),
                            may_be_split ? "; decimal commas need semicolons or tabs between values" : ""));
}

double CsvReader::number(std::size_t column) {
    std::string& field = fields_.at(margin_ + column);
    if (field.starts_with(minus_sign)) field.replace(0, minus_sign.size(), 1, '-');
    std::string plain = field;
    std::ranges::replace(plain, ',', '.');
    const std::optional<double> value = parse_decimal(plain);
    if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) {
        throw error(fmt::format("'{}' in the column '{}' is not a finite number{}", field, header_[column],
                                std::ranges::count(plain, '.') > 1 ? "; leave out the marks for thousands" : ""));
    }
    note_decimal_mark(field);
    return *value;
}

void CsvReader::note_decimal_mark(const std::string& field) {
    if (field.find('.') != std::string::npos) with_point_ = field;
    if (field.find(',') != std::string::npos) {
        with_comma_ = field;
        comma_is_decimal_ |= !may_mark_thousands(field);
        if (!comma_is_decimal_ && !comma_doubt_) {
            comma_doubt_ = error(
                fmt::format("the comma in '{}' may mark decimals or thousands; write a point, or leave it out", field));
        }
    }
    if (with_point_.empty() || with_comma_.empty()) return;
    throw error(fmt::format("the file has both '{}' and '{}'; use one decimal mark, and none for thousands",
                            with_point_, with_comma_));
}

void CsvReader::require_later(double time, double previous) const {
    if (time <= previous) throw error(fmt::format("time must increase, and {} follows {}", time, previous));
}

InputError CsvReader::error(const std::string& message) const {
    const bool is_legible = is_utf8(first_line(std::string_view(text_).substr(line_start_)));
    return input_error("{}:{}: {}", file_, line_, is_legible ? message : "the file is not UTF-8; save it as that");
}

}  // namespace trine::physics
