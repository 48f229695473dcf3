// The records of a tokamak's run, and their layout in HDF5. docs/tokamak-output.md lists the datasets.
#pragma once

#include "engine/output/hdf5.h"
#include "trine/tokamak.h"

namespace trine::engine {

/// R0, v_th and B0 in SI units. Each is 0 if it is not known.
struct TokamakScales {
    double metres = 0, thermal_speed = 0, tesla = 0;
};

/// The outlines for a plot of the poloidal plane. No polygon repeats its first point.
struct CrossSection {
    std::vector<PoloidalPoint> wall;
    std::vector<double> radii;
    std::vector<std::vector<PoloidalPoint>>
        surfaces;  ///< the flux surfaces at those radii, all with the same number of points
};

struct MeshRecord {
    TriangleMesh mesh;
    CrossSection section;  ///< its surfaces are the mesh's inner and outer boundaries
};

struct PotentialRecord {
    GyrokineticSample at;
    std::vector<std::complex<double>> values;
    PoloidalHarmonics harmonics;
};

struct ModeRecord {
    int n = 0;
    std::vector<GyrokineticSample> history;  ///< never empty
    GyrokineticFit fit;
};

struct OrbitsRecord {
    std::vector<Orbit> orbits;
    /// For each orbit, the largest change of its energy relative to the start, and of its toroidal momentum relative to
    /// the edge flux.
    std::vector<double> energy_drift, momentum_drift;
    CrossSection section;
};

// Each record goes into a file or a group.
void write_record(const hdf5::Object& group, const MeshRecord& record, const TokamakScales& scales);
void write_record(const hdf5::Object& group, const PotentialRecord& record, const TokamakScales& scales);
void write_record(const hdf5::Object& group, const ModeRecord& record, const TokamakScales& scales);
void write_record(const hdf5::Object& group, const OrbitsRecord& record, const TokamakScales& scales);

// These throw Error if the datasets are inconsistent.
MeshRecord read_mesh(const hdf5::Object& group);
PotentialRecord read_potential(const hdf5::Object& group, const TriangleMesh& mesh);
ModeRecord read_mode(const hdf5::Object& group);
OrbitsRecord read_orbits(const hdf5::Object& group);

}  // namespace trine::engine
