#include "engine/tokamak/text_files.h"

#include <fmt/format.h>

#include "engine/output/json.h"
#include "foundation/text/csv_field.h"

namespace trine::engine {
namespace {

/// For an attribute in single quotes, in which JSON's double quotes stay readable.
std::string escaped_for_xml(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        const bool is_markup = letter == '&' || letter == '<' || letter == '>' || letter == '\'';
        escaped += is_markup ? fmt::format("&#{};", int(letter)) : std::string(1, letter);
    }
    return escaped;
}

constexpr std::string_view xdmf_information = "    <Information Name=\"{}\" Value='{}'/>\n";

constexpr std::string_view xdmf_series = R"(<?xml version="1.0"?>
<Xdmf Version="3.0">
  <Domain>
{}    <Grid Name="potential" GridType="Collection" CollectionType="Temporal">
{}    </Grid>
  </Domain>
</Xdmf>
)";

constexpr std::string_view xdmf_frame = R"(      <Grid Name="potential" GridType="Uniform">
        <Time Value="{time}"/>
        <Topology TopologyType="{kind}" NumberOfElements="{triangles}">
          <DataItem Format="HDF" NumberType="Int" Precision="4" Dimensions="{triangles} {each}">{mesh}:/mesh/triangles</DataItem>
        </Topology>
        <Geometry GeometryType="XY">
          <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{nodes} 2">{mesh}:/mesh/nodes</DataItem>
        </Geometry>
{attributes}      </Grid>
)";

constexpr std::string_view xdmf_attribute = R"(        <Attribute Name="{}" AttributeType="Scalar" Center="Node">
          <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}:/potential/{}</DataItem>
        </Attribute>
)";

}  // namespace

std::string spectrum_csv(std::span<const ModeRecord> modes) {
    std::string text = "n,steps,growth_rate,growth_rate_error,frequency,frequency_error,residual_flow,warning\n";
    for (const auto& [n, history, fit] : modes) {
        text += fmt::format("{},{},{},{},{},{},{},{}\n", n, history.back().step, fit.growth_rate, fit.growth_rate_error,
                            fit.frequency, fit.frequency_error,
                            fit.residual_flow ? fmt::to_string(*fit.residual_flow) : "", csv_field(fit.warning));
    }
    return text;
}

std::string history_csv(std::span<const ModeRecord> modes) {
    std::string text = "n,step,time,log_energy,phase,zonal_flow\n";
    for (const ModeRecord& mode : modes) {
        for (const GyrokineticSample& at : mode.history) {
            text +=
                fmt::format("{},{},{},{},{},{}\n", mode.n, at.step, at.time, at.log_energy, at.phase, at.zonal_flow);
        }
    }
    return text;
}

std::string paths_csv(std::span<const Orbit> orbits) {
    std::string text = "orbit,time,R,Z,phi,parallel_speed,energy,toroidal_momentum,lost\n";
    for (std::size_t i = 0; i < orbits.size(); ++i) {
        for (const OrbitPoint& at : orbits[i].path) {
            text += fmt::format("{},{},{},{},{},{},{},{},{:d}\n", i, at.time, at.R, at.Z, at.phi, at.parallel_speed,
                                at.energy, at.toroidal_momentum, orbits[i].lost);
        }
    }
    return text;
}

std::string potential_xdmf(const TriangleMesh& mesh, std::string_view mesh_name, std::span<const XdmfFrame> frames,
                           const Json& provenance) {
    const int each = mesh.nodes_per_triangle;
    std::string information, grids;
    for (const auto& [name, value] : provenance.items())
        information += fmt::format(xdmf_information, name, escaped_for_xml(to_ascii(value)));
    for (const XdmfFrame& frame : frames) {
        std::string attributes;
        for (const auto& [name, dataset] : {std::pair{"real", "real"}, {"imaginary", "imag"}, {"magnitude", "abs"}})
            attributes += fmt::format(xdmf_attribute, name, mesh.nodes.size(), frame.file, dataset);
        grids += fmt::format(xdmf_frame, fmt::arg("time", frame.time), fmt::arg("mesh", mesh_name),
                             fmt::arg("kind", each == 6 ? "Triangle_6" : "Triangle"), fmt::arg("each", each),
                             fmt::arg("triangles", mesh.triangles.size() / each), fmt::arg("nodes", mesh.nodes.size()),
                             fmt::arg("attributes", attributes));
    }
    return fmt::format(xdmf_series, information, grids);
}

}  // namespace trine::engine
