// A tokamak's records as CSV, and as XDMF for ParaView.
#pragma once

#include "engine/output/run_files.h"
#include "engine/tokamak/records.h"

namespace trine::engine {

// Numbers take the fewest digits that read back exactly.
std::string spectrum_csv(std::span<const ModeRecord> modes);
std::string history_csv(std::span<const ModeRecord> modes);
std::string paths_csv(std::span<const Orbit> orbits);

/// A file that holds a PotentialRecord.
struct XdmfFrame {
    double time;
    std::string file;
};

/// A series in time, on the mesh of `mesh_file`. The files are named from the folder that the text will lie in.
std::string potential_xdmf(const TriangleMesh& mesh, std::string_view mesh_file, std::span<const XdmfFrame> frames,
                           const Json& stamp);

}  // namespace trine::engine
