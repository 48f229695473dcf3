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

/// A time series on the mesh in the file `mesh_name`. Paths are relative to the XDMF file.
std::string potential_xdmf(const TriangleMesh& mesh, std::string_view mesh_name, std::span<const XdmfFrame> frames,
                           const Json& provenance);

}  // namespace trine::engine
