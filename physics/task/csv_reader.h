// Comma-separated text as spreadsheets and scripts write it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compute/error.h"

namespace trine::physics {

/// The first line shows whether commas, semicolons or tabs part the fields; a row may also end with one.
/// Takes UTF-8 with or without a byte order mark, any line ending, quotes, blank lines and spaces around fields.
class CsvReader {
public:
    explicit CsvReader(const std::filesystem::path& file);

    /// Returns false at the end of the file.
    bool next_row();
    [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }
    /// Throws unless the field is a number that a float can hold. `name` is for the message.
    [[nodiscard]] double number(std::size_t column, const std::string& name) const;
    void require_columns(std::size_t count) const;
    void require_later(double time, double previous) const;

    /// Names the file and the row's line.
    [[nodiscard]] InputError error(const std::string& message) const;

private:
    bool take(std::string_view expected);
    std::string take_field();

    std::string file_, text_;
    std::string separator_ = ",";
    std::size_t at_ = 0;
    int line_ = 0;
    std::vector<std::string> fields_;
};

}  // namespace trine::physics
