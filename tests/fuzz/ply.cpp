// PLY files: text, binary and compressed; still, Spacetime and 6DGS.
#include <fmt/format.h>

#include "tests/fuzz/splat_support.h"
#include "tests/splatting/samples.h"
#include "tests/splatting/trained_files.h"

namespace trine::fuzz {
namespace {

using test::replaced;

std::vector<Parts> still_seeds() {
    const std::string text = test::text_ply(), binary = saved("a.ply", 0);
    const std::string faces = "element face 1\nproperty list uchar int vertex_indices\nend_header";
    const std::string colours = "uchar red\nproperty uchar green\nproperty uchar blue";
    return {{text},
            {replaced(text, "end_header", faces) + "3 0 1 0\n"},
            {replaced(text, "float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2", colours)},
            {binary},
            {replaced(replaced(binary, "little", "big"), "end_header", faces) + test::packed<char>({1, 0, 0, 0, 1})},
            {saved("a.ply", 1)},
            {saved("a.compressed.ply", 0)},
            {saved("a.compressed.ply", 1)}};
}

/// Still splats with more properties: some that are named, and some that are numbered from 0.
std::string widened(const std::vector<std::string>& names, const std::map<std::string, int>& numbered,
                    const std::string& comment) {
    test::Columns columns = test::raw_columns(few_splats(0));
    for (const std::string& name : names) columns[name] = columns["x"];
    for (const auto& [prefix, count] : numbered) {
        for (int i = 0; i < count; ++i) columns[fmt::format("{}_{}", prefix, i)] = columns["x"];
    }
    return test::ply_of(columns, comment);
}

std::vector<Parts> moving_seeds() {
    return {{widened({"trbf_center", "trbf_scale"}, {{"motion", 9}, {"omega", 4}}, "")},
            {widened({"lambda_opa_logit"}, {{"mu_d", 3}, {"l_diag", 6}, {"l_offdiag", 15}},
                     "6dgs_color_activation sigmoid")}};
}

void read_still(const Parts& parts) { load_still(write("a.ply", parts[0])); }

void read_moving(const Parts& parts) { load_generator(write("a.ply", parts[0])); }

}  // namespace

Targets ply_targets() { return {{"ply", {{read_still, still_seeds}, {read_moving, moving_seeds}}}}; }

}  // namespace trine::fuzz
