#include "physics/task/csv_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>

namespace trine::physics {

CsvReader::CsvReader(const std::filesystem::path& file) : file_(file.string()) {
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw input_error("cannot open {}: {}", file_, std::strerror(errno));
    if (std::filesystem::is_directory(file)) throw input_error("{} is a folder, not a CSV file", file_);
    text_.assign(std::istreambuf_iterator(stream), {});
    if (text_.find('\0') != std::string::npos) throw input_error("{} is not UTF-8 text; save it as that", file_);
    take("\xEF\xBB\xBF");

    const std::string_view rest =
        std::string_view(text_).substr(std::min(text_.find_first_not_of("\r\n", at_), text_.size()));
    const std::string_view header = rest.substr(0, rest.find_first_of("\r\n"));
    for (const char mark : {';', '\t'}) {
        if (std::ranges::count(header, mark) > std::ranges::count(header, separator_[0])) separator_ = mark;
    }
}

bool CsvReader::take(std::string_view expected) {
    const bool found = std::string_view(text_).substr(at_).starts_with(expected);
    if (found) at_ += expected.size();
    return found;
}

std::string CsvReader::take_field() {
    const auto skip_spaces = [this] {
        at_ = std::min(text_.find_first_not_of(separator_ == "\t" ? " " : " \t", at_), text_.size());
    };
    const auto take_until = [this](const std::string& stops) {
        const std::size_t start = at_;
        at_ = std::min(text_.find_first_of(stops, at_), text_.size());
        return text_.substr(start, at_ - start);
    };

    skip_spaces();
    if (!take("\"")) {
        std::string field = take_until(separator_ + "\r\n");
        return field.erase(field.find_last_not_of(" \t") + 1);
    }
    std::string field = take_until("\"\r\n");
    while (take("\"\"")) field += '"' + take_until("\"\r\n");
    if (!take("\"")) throw error("a quote is not closed");
    skip_spaces();
    if (!take_until(separator_ + "\r\n").empty()) throw error("a closing quote must end its field");
    return field;
}

bool CsvReader::next_row() {
    while (at_ < text_.size()) {
        ++line_;
        fields_ = {take_field()};
        while (take(separator_)) fields_.push_back(take_field());
        if (fields_.size() > 1 && fields_.back().empty()) fields_.pop_back();
        take("\r");
        take("\n");
        if (!std::ranges::all_of(fields_, &std::string::empty)) return true;
    }
    return false;
}

double CsvReader::number(std::size_t column, const std::string& name) const {
    std::string_view digits = fields_.at(column);
    if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
    double value = 0;
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), value);
    if (failure != std::errc() || end != digits.end() || !(std::abs(value) <= std::numeric_limits<float>::max())) {
        throw error(fmt::format("'{}' in the column '{}' is not a finite number", fields_[column], name));
    }
    return value;
}

void CsvReader::require_columns(std::size_t count) const {
    if (fields_.size() == count) return;
    throw error(fmt::format("the row has {} values, and the header has {} columns", fields_.size(), count));
}

void CsvReader::require_later(double time, double previous) const {
    if (time <= previous) throw error(fmt::format("time must increase, and {} follows {}", time, previous));
}

InputError CsvReader::error(const std::string& message) const {
    return input_error("{}:{}: {}", file_, line_, message);
}

}  // namespace trine::physics
