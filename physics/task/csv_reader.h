// A table of numbers over time, as spreadsheets and scripts write it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "foundation/error.h"

namespace trine::physics {

/// The header is the first line with a `time` column, and shows whether commas, semicolons or tabs part the fields.
/// Takes a title above it, quotes, spaces around fields, blank rows, and blank columns on either side.
class CsvReader {
public:
    /// Reads as far as the header. `rows` says what the rows hold, for messages. A column takes the spelling of the
    /// one name in `known` that differs from it only by case or padding.
    CsvReader(const std::filesystem::path& file, std::string_view rows, std::vector<std::string> known);

    /// The whole file, in UTF-8.
    [[nodiscard]] const std::string& text() const { return text_; }
    /// It has "time", and no name twice.
    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    /// Returns false at the end of the file. A row has a field for each column.
    bool next_row();
    /// Throws unless the field is a number that a float can hold.
    double number(std::size_t column);
    void require_later(double time, double previous) const;

    /// Names the file and the row's line.
    [[nodiscard]] InputError error(const std::string& message) const;

private:
    void find_header();
    void name_columns(const std::vector<std::string>& known);
    bool take(char expected);
    std::string take_field();
    bool take_fields();
    void note_decimal_mark(const std::string& field);

    std::string file_, text_;
    char separator_ = ',';
    std::size_t at_ = 0, line_start_ = 0;
    int line_ = 0;
    std::vector<std::string> header_, fields_;
    std::size_t margin_ = 0;  ///< columns before the first that has a name

    std::string with_point_, with_comma_;  ///< the latest numbers with each decimal mark
    bool comma_is_decimal_ = false;
    std::optional<InputError> comma_doubt_;  ///< thrown unless some number shows that the comma is a decimal mark
};

}  // namespace trine::physics
