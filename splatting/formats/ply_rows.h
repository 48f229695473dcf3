// The data of a PLY file as rows of numbers, whatever its encoding, types and order of properties.
#pragma once

#include <functional>

#include "splatting/formats/ply_header.h"

namespace trine::splatting {

class PlyRows {
public:
    /// Takes a row's index and the values that were asked for. Rows may come in any order, from many threads.
    using Receiver = std::function<void(std::size_t row, const double* values)>;

    /// Reads the header.
    explicit PlyRows(const InputFile& file);

    [[nodiscard]] const PlyHeader& header() const { return header_; }

    /// Asks for these properties of each row. Throws InputError if one is missing, or if the file is too short for
    /// the rows, so the caller may then allocate for them.
    void request(const PlyElement& element, const std::vector<std::string>& names, Receiver receiver);

    /// Goes through the file once, a block at a time.
    void read();
    /// After `read`, how many bytes follow the last row: none if they are only blank lines of text.
    [[nodiscard]] std::size_t unread();

private:
    struct Request {
        std::vector<int> slots;  ///< for each property, its place among the values, or -1
        std::size_t width = 0;
        Receiver receiver;
    };

    void require_room() const;
    void read_text(const PlyElement& element, const Request& request);
    void read_ragged(const PlyElement& element, const Request& request);
    void read_regular(const PlyElement& element, const Request& request);

    const InputFile& file_;
    Cursor cursor_;
    PlyHeader header_;
    std::vector<Request> requests_;  ///< for each element
};

/// "f_dc_0", "f_dc_1" and so on.
void add_numbered(std::vector<std::string>& names, std::string_view prefix, std::size_t count);

}  // namespace trine::splatting
