// Finds a data set's files, which is quick, and then decodes its photos.
#pragma once

#include "trine/dataset.h"

namespace trine::splatting {

struct PhotoFile {
    Camera camera;  ///< at the size for training
    std::filesystem::path image;
    std::filesystem::path mask;  ///< may be empty
};

struct DatasetFiles {
    std::string format;
    std::vector<PhotoFile> photos;  ///< by name
    std::vector<SparsePoint> points;
    std::vector<std::string> notes;
};

/// Both throw InputError.
DatasetFiles find_dataset(const std::filesystem::path& path, const DatasetOptions& options);
Photo load_photo(const PhotoFile& file);
Dataset load_photos(const DatasetFiles& files);

/// The vertices of a PLY file. They are grey unless it has red, green and blue.
std::vector<SparsePoint> read_ply_points(const std::filesystem::path& path);

}  // namespace trine::splatting
