// Reading one of a run's snapshots, a part at a time, in the deck's units.
#pragma once

#include "engine/plasma/plasma_reader.h"

namespace trine::engine {

struct Plane {
    int across = 2;      ///< the axis that is normal to the plane
    double share = 0.5;  ///< the plane's position, as a fraction of that axis

    bool operator==(const Plane&) const = default;
    [[nodiscard]] std::size_t index_among(std::size_t points) const {
        return std::min(std::size_t(share * double(points)), points - 1);
    }
};

/// Reduces a 3D field to that plane. Other fields are unchanged.
void cut(PlasmaField& field, const Plane& plane);

/// Each function throws InputError, naming the file, if it is damaged. It must not outlive the reader.
class SnapshotFile {
public:
    struct Field : PlasmaField {
        std::vector<double> corner;  ///< the box's lower corner
    };

    SnapshotFile(const PlasmaReader& run, std::uint64_t step);

    /// A component, such as "Ex" or "rho", or a histogram. Of a 3D field, it reads just one plane.
    [[nodiscard]] Field field(const std::string& component, const Plane& plane = {}) const;

    [[nodiscard]] std::int64_t count(const std::string& species) const;
    /// The box's lower and upper end along an axis.
    [[nodiscard]] std::array<double, 2> ends(const std::string& species, int axis) const;
    /// Visits those datasets, such as "position/x", in chunks of particles: [dataset][particle].
    void read_particles(const std::string& species, const std::vector<std::string>& datasets,
                        const std::function<void(const std::vector<std::vector<double>>&)>& visit) const;

private:
    std::filesystem::path path_;
    const PlasmaReader::PlasmaLayout& layout_;
    hdf5::Object iteration_;
};

}  // namespace trine::engine
