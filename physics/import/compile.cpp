// From a file of any format to MuJoCo's arrays.
#include <cstring>
#include <fstream>

#include "foundation/text/text_file.h"
#include "physics/import/mujoco_adapter.h"
#include "physics/import/urdf.h"

namespace trine::physics {

ModelArrays compile_file(const std::filesystem::path& file, const UrdfOptions& options) {
    refuse_special_file(file, "a model file");
    if (!std::ifstream(file)) throw input_error("cannot open {}: {}", file.string(), std::strerror(errno));
    const bool is_binary = file.extension() == ".mjb";
    if (!is_binary && !looks_like_xml(file))
        throw input_error("{} is not a model, which is MJCF or URDF in XML, or is named .mjb", file.string());

    const std::optional<UrdfFile> urdf = is_binary ? std::nullopt : read_urdf(file, options);
    if (urdf) return arrays_of(*compile_urdf(*urdf, options));
    for (const auto& [name, member] : urdf_options) {
        if (options.*member && member != &UrdfOptions::as_in_mujoco)
            throw input_error("{} is an option for URDF files, and {} is not one", name, file.string());
    }
    try {
        return arrays_of(*(is_binary ? load_mjb(file) : compile_spec(*parse_xml_file(file))));
    } catch (const InputError& cause) {
        throw input_error("{}: {}", file.string(), cause.what());
    }
}

ModelArrays compile_text(const std::string& xml) { return arrays_of(*compile_spec(*parse_xml_text(xml))); }

}  // namespace trine::physics
