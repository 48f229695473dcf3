// Reading one of a run's snapshots, a part at a time, in the deck's units.
#pragma once

#include "engine/plasma/plasma_reader.h"

namespace trine::engine {

struct Plane {
    int across = 2;      ///< the axis
    double share = 0.5;  ///< of the way along it

    bool operator==(const Plane&) const = default;
    [[nodiscard]] std::size_t index_among(std::size_t points) const {
        return std::min(std::size_t(share * double(points)), points - 1);
    }
};

/// Leaves just that plane of a field in 3D.
void cut(PlasmaField& field, const Plane& plane);

/// Each function throws InputError, naming the file, if it is damaged.
class SnapshotFile {
public:
    struct Field : PlasmaField {
        std::vector<double> corner;  ///< the box's lower one
    };

    SnapshotFile(const PlasmaReader& run, std::uint64_t step);

    /// A component, such as "Ex" or "rho". Of a 3D field, it reads just one plane.
    [[nodiscard]] Field field(const std::string& component, const Plane& plane = {}) const;

    [[nodiscard]] std::int64_t count(const std::string& species) const;
    /// The box's lower and upper end.
    [[nodiscard]] std::array<double, 2> ends(const std::string& species, int axis) const;
    /// Visits the same particles of each dataset, such as "position/x", some thousands at a time.
    void read_particles(const std::string& species, const std::vector<std::string>& datasets,
                        const std::function<void(const std::vector<std::vector<double>>&)>& visit) const;

private:
    std::filesystem::path path_;
    std::size_t dimensions_;
    hdf5::Object iteration_;
};

}  // namespace trine::engine
