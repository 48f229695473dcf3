// Recorded frames, and the HDF5 layout that a run's files and its export share. docs/output.md describes it.
#pragma once

#include <optional>
#include <variant>

#include "engine/output/hdf5.h"
#include "engine/output/json.h"
#include "engine/output/run_files.h"

namespace trine::engine {

/// Bits of a world's status. Once set they stay set.
inline constexpr std::uint8_t status_diverged = 1, status_overflowed = 2, status_unconverged = 4;

/// One recorded array: [frame, world, n], or [frame, world, item, n].
struct Series {
    std::string name;
    std::vector<std::string> names, units;          ///< [n]
    std::optional<std::vector<std::string>> items;  ///< the name of each item, if there is such an axis
    bool integers = false;  ///< whether files store it as int32. In Frames it is float, which is exact up to 2^24

    [[nodiscard]] std::size_t per_world() const { return (items ? items->size() : 1) * names.size(); }
    [[nodiscard]] hdf5::Shape shape(std::size_t frames, std::size_t worlds) const;
};

/// The values of `rgb`, `depth` or `segmentation`.
using ImageValues = std::variant<std::vector<std::uint8_t>, std::vector<float>, std::vector<std::int32_t>>;
inline constexpr std::array<std::string_view, 3> image_kinds{"rgb", "depth", "segmentation"};

/// One camera's images of one kind: [frame, world, height, width], with a last index of 3 for colours.
struct ImageSeries {
    std::size_t kind;  ///< an index into image_kinds
    std::string camera;
    std::size_t width, height;
    std::vector<float> intrinsics;  ///< fx, fy, cx and cy
    std::vector<float> distortion;  ///< in OpenCV's order; empty for a pinhole
    bool fisheye = false;

    [[nodiscard]] std::string name() const;
    [[nodiscard]] hdf5::Shape shape(std::size_t frames, std::size_t worlds) const;
    [[nodiscard]] ImageValues empty_values() const;
};

/// The contents of manifest.json: a run's settings and inputs, and the arrays that it records.
struct Manifest {
    Json settings;
    std::size_t worlds = 0;
    std::vector<Series> series;
    std::vector<ImageSeries> images;
    std::vector<std::string> geom_names;     ///< indexed by geom1 and geom2 of contacts
    std::vector<std::string> segment_names;  ///< indexed by the pixels of segmentation images
    Json inputs;

    [[nodiscard]] std::size_t bytes_per_frame() const;
    [[nodiscard]] Json to_json() const;
    static Manifest from_json(const Json& json);
};

/// Consecutive frames.
struct Frames {
    std::vector<std::int64_t> step;
    std::vector<double> time;
    std::vector<std::uint8_t> status;        ///< [frame, world]
    std::vector<std::vector<float>> values;  ///< for each series
    std::vector<ImageValues> images;

    [[nodiscard]] std::size_t size() const { return step.size(); }
    /// Removes all frames, and leaves an empty array for each series of the manifest. The arrays keep their memory.
    void clear(const Manifest& manifest);
    /// Keeps the first `count` frames.
    void cut_to(std::size_t count);
};

void create_datasets(const hdf5::Object& file, const Manifest& manifest, std::size_t frames);
void write_frames(const hdf5::Object& file, const Manifest& manifest, const Frames& frames,
                  std::size_t first_frame = 0);
std::size_t count_frames(const hdf5::Object& file);
Frames read_frames(const hdf5::Object& file, const Manifest& manifest);

}  // namespace trine::engine
