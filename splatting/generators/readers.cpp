#include "splatting/generators/readers.h"

#include "splatting/arrays.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/recognise.h"

namespace trine {
namespace splatting {
namespace {

GeneratorFile read_generator(const std::filesystem::path& path) {
    switch (recognise_generator(path)) {
        case GeneratorKind::hexplane: return read_hexplane(find_deformation(path).value());
        case GeneratorKind::spacetime: return read_spacetime(InputFile(path));
        case GeneratorKind::directional: return read_directional(InputFile(path));
        case GeneratorKind::sequence: break;
        case GeneratorKind::none: {
            if (!std::filesystem::is_directory(path))
                static_cast<void>(InputFile(path));  // which says why it cannot be read
            throw input_error(
                "not a 4D-GS model, Spacetime Gaussians, 6DGS or a folder of numbered frames; still splats are for "
                "load_splats");
        }
    }
    const std::vector<std::vector<NumberedFile>> sequences = find_sequences(path);
    if (sequences.size() == 1) return read_sequence(sequences.front());
    throw input_error("it has more than one sequence, such as those of {} and {}; give each its own folder",
                      sequences.at(0)[0].path.filename().string(), sequences.at(1)[0].path.filename().string());
}

}  // namespace

VertexTable read_vertices(PlyRows& rows, std::vector<std::string> names, GeneratorFile& file) {
    const PlyElement& vertex = vertices_of(rows);
    const std::size_t rest_count = vertex.count_prefixed("f_rest_");
    const int degree = degree_of_rest(rest_count);
    VertexTable table{.width = names.size()};
    add_numbered(names, "f_dc_", 3);
    add_numbered(names, "f_rest_", rest_count);
    rows.request(vertex, names, [&](std::size_t i, const double* row) {
        std::copy_n(row, table.width, &table.values[i * table.width]);
        take_harmonics(row + table.width, row + table.width + 3, rest_count, harmonics_of(table.colours, i));
    });

    SplatFile room;
    make_room(room, vertex.count, degree);
    table.colours = std::move(room.splats);
    std::ranges::fill(table.colours.means, Eigen::Vector3f::Zero());
    std::ranges::fill(table.colours.scales, Eigen::Vector3f::Zero());
    std::ranges::fill(table.colours.rotations, Eigen::Quaternionf::Identity());
    std::ranges::fill(table.colours.opacities, 0.0f);
    table.colours.antialiased = is_antialiased(rows.header());
    table.values.resize(vertex.count * table.width);
    rows.read();

    std::size_t invalid = 0;
    for (std::size_t i = 0; i < table.size(); ++i) {
        const auto is_nan = [](float x) { return std::isnan(x); };
        if (is_valid(table.colours, i) && std::none_of(table.row(i), table.row(i) + table.width, is_nan)) continue;
        table.values[i * table.width] = NAN;
        ++invalid;
    }
    file.count = table.size();
    file.degree = table.colours.degree;
    file.notes = std::move(room.notes);
    if (invalid > 0)
        file.notes.push_back(fmt::format("{} of its {} splats have a NaN, and are never drawn", invalid, file.count));
    return table;
}

}  // namespace splatting

GeneratorFile load_generator(const std::filesystem::path& path) {
    try {
        return splatting::read_generator(path);
    } catch (const InputError& error) {
        throw input_error("{}: {}", path.string(), error.what());
    }
}

}  // namespace trine
