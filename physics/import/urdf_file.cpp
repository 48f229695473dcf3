// Reading a URDF file's XML, and finding and decoding its meshes.
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <tinyxml2.h>

#include <Eigen/Eigenvalues>
#include <assimp/Importer.hpp>
#include <fstream>
#include <set>
#include <span>
#include <sstream>

#include "foundation/error.h"
#include "foundation/text/decimal.h"
#include "foundation/text/text_file.h"
#include "physics/import/urdf.h"

namespace trine::physics {
namespace {

namespace fs = std::filesystem;
using Element = tinyxml2::XMLElement;

constexpr TextFormat urdf_format{.name = "a URDF file", .max_mebibytes = 256};

std::vector<Element*> children_of(Element& parent, const char* tag) {
    std::vector<Element*> found;
    for (Element* child = parent.FirstChildElement(tag); child != nullptr; child = child->NextSiblingElement(tag))
        found.push_back(child);
    return found;
}

Element* descendant_of(Element& parent, const char* child, const char* grandchild) {
    return tinyxml2::XMLHandle(parent).FirstChildElement(child).FirstChildElement(grandchild).ToElement();
}

std::string attribute_of(const Element* element, const char* name) {
    const char* text = element != nullptr ? element->Attribute(name) : nullptr;
    return text != nullptr ? text : "";
}

double number_of(const Element& element, const char* name, double absent) {
    std::string word;
    std::istringstream(attribute_of(&element, name)) >> word;
    const std::optional<double> number = word.empty() ? absent : parse_number<double>(word);
    if (number && std::isfinite(*number)) return *number;
    throw input_error("line {}: {} is '{}', which is not a number", element.GetLineNum(), name, word);
}

// ---- Meshes ----------------------------------------------------------------------------------------------

std::vector<fs::path> folder_and_ancestors(const fs::path& folder) {
    std::vector<fs::path> folders{fs::weakly_canonical(fs::absolute(folder / "."))};
    while (folders.back().has_relative_path()) folders.push_back(folders.back().parent_path());
    return folders;
}

/// Where the mesh that a file in `folder` calls `name` may be, best first. A package is in ROS_PACKAGE_PATH, or beside
/// a folder that holds the file, or is such a folder under another name, as a downloaded repository is.
std::vector<fs::path> places_of(std::string_view name, const fs::path& folder) {
    constexpr std::string_view file_scheme = "file://", package_scheme = "package://";
    if (name.starts_with(file_scheme)) return {folder / name.substr(file_scheme.size())};
    if (!name.starts_with(package_scheme)) return {folder / name};

    const fs::path whole = fs::path(name.substr(package_scheme.size())).relative_path();
    if (whole.empty()) return {};
    const fs::path package = *whole.begin(), within = whole.lexically_relative(package);
    const std::vector<fs::path> around = folder_and_ancestors(folder);
    std::vector<fs::path> places;
    for (const fs::path& above : around) places.push_back(above / whole);
    const char* search_path = std::getenv("ROS_PACKAGE_PATH");
    std::istringstream roots(search_path != nullptr ? search_path : "");
    for (std::string root; std::getline(roots, root, ':');) {
        places.push_back(root / whole);
        if (fs::path(root).filename() == package) places.push_back(root / within);
    }
    for (const fs::path& above : around) places.push_back(above / within);
    return places;
}

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

/// MuJoCo decodes OBJ, MSH, and binary STL of a limited size.
bool mujoco_decodes(const fs::path& file) {
    std::string extension = file.extension();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (extension != ".stl") return extension == ".obj" || extension == ".msh";
    constexpr std::uintmax_t header_bytes = 80, face_bytes = 50, max_faces = 200'000;
    std::uint32_t faces = 0;
    std::ifstream(file, std::ios::binary).seekg(header_bytes).read(reinterpret_cast<char*>(&faces), sizeof faces);
    return faces <= max_faces && fs::file_size(file) == header_bytes + sizeof faces + faces * face_bytes;
}

/// All of a file's triangles, in metres. ROS ignores COLLADA's up axis.
UrdfMesh decode_mesh(const fs::path& file) {
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
    importer.SetPropertyInteger(AI_CONFIG_PP_RVC_FLAGS,
                                aiComponent_NORMALS | aiComponent_TEXCOORDS | aiComponent_COLORS);
    const aiScene* scene =
        importer.ReadFile(file.string(), aiProcess_Triangulate | aiProcess_PreTransformVertices |
                                             aiProcess_RemoveComponent | aiProcess_JoinIdenticalVertices);
    if (scene == nullptr) throw input_error("cannot read the mesh {}: {}", file.string(), importer.GetErrorString());
    UrdfMesh mesh;
    for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
        const int first = int(mesh.vertices.size() / 3);
        for (const aiVector3D& v : std::span(part->mVertices, part->mNumVertices))
            mesh.vertices.insert(mesh.vertices.end(), {v.x, v.y, v.z});
        for (const aiFace& face : std::span(part->mFaces, part->mNumFaces)) {
            if (face.mNumIndices != 3) continue;
            for (const unsigned corner : std::span(face.mIndices, 3)) mesh.faces.push_back(first + int(corner));
        }
    }
    if (mesh.faces.empty()) throw input_error("the mesh {} has no triangles", file.string());
    return mesh;
}

/// Leaves a <mesh> alone if MuJoCo would load the right file for it. Decodes any other, and gives it a new file name.
class MeshResolver {
public:
    /// `compiler` is the file's <mujoco><compiler>, or null.
    MeshResolver(UrdfFile& urdf, const Element* compiler)
        : urdf_(urdf),
          folder_(urdf.path.parent_path()),
          mesh_folder_(folder_ /
                       attribute_of(compiler, compiler && compiler->Attribute("meshdir") ? "meshdir" : "assetdir")),
          strips_paths_(attribute_of(compiler, "strippath") == "true") {}

    void resolve(Element& mesh) {
        const std::string name = attribute_of(&mesh, "filename");
        if (!new_names_.contains(name)) new_names_[name] = new_name_for(name);
        mesh.SetAttribute("filename", new_names_[name].c_str());
    }

private:
    std::string new_name_for(const std::string& name) {
        const fs::path path = name, by_mujoco = mesh_folder_ / (strips_paths_ ? path.filename() : path);
        // MuJoCo takes two meshes with the same stem for one, whatever their folders.
        std::string stem = path.stem();
        while (!stems_.insert(stem).second) stem += '_';
        if (stem == path.stem() && is_file(by_mujoco) && mujoco_decodes(by_mujoco)) return name;

        std::vector<fs::path> places = places_of(name, folder_);
        places.insert(places.begin(), by_mujoco);
        const auto found = std::ranges::find_if(places, is_file);
        if (found == places.end()) {
            throw input_error(
                "cannot find the mesh {}{}", name,
                name.starts_with("package:") ? "; add the folder that holds its package to ROS_PACKAGE_PATH" : "");
        }
        return urdf_.meshes.emplace(stem + ".decoded", decode_mesh(*found)).first->first;
    }

    UrdfFile& urdf_;
    fs::path folder_, mesh_folder_;
    bool strips_paths_;
    std::map<std::string, std::string> new_names_;
    std::set<std::string> stems_;
};

void resolve_meshes(Element& robot, UrdfFile& urdf) {
    const Element* compiler = descendant_of(robot, "mujoco", "compiler");
    const bool keeps_visuals = attribute_of(compiler, "discardvisual") == "false";
    MeshResolver resolver(urdf, compiler);
    for (Element* link : children_of(robot, "link")) {
        for (Element* collision : children_of(*link, "collision")) {
            if (Element* mesh = descendant_of(*collision, "geometry", "mesh")) resolver.resolve(*mesh);
        }
        if (!keeps_visuals) continue;
        for (Element* visual : children_of(*link, "visual")) {
            try {
                if (Element* mesh = descendant_of(*visual, "geometry", "mesh")) resolver.resolve(*mesh);
            } catch (const InputError&) {
                link->DeleteChild(visual);  // the physics does not need it
            }
        }
    }
}

// ---- Inertias and joints ---------------------------------------------------------------------------------

/// A body's principal moments are a = y + z, b = x + z and c = x + y, where x, y and z are the second moments of its
/// mass along the principal axes. So a tensor is possible if none of these is negative. Raises any that is.
void repair_inertia(Element& inertia) {
    constexpr std::array<std::array<const char*, 3>, 3> names{
        {{"ixx", "ixy", "ixz"}, {"ixy", "iyy", "iyz"}, {"ixz", "iyz", "izz"}}};
    constexpr double least_share = 1e-3;   // of the largest second moment
    constexpr double least_moment = 1e-9;  // kg m^2
    const Eigen::Matrix3d tensor = Eigen::Matrix3d::NullaryExpr(
        [&](Eigen::Index row, Eigen::Index column) { return number_of(inertia, names[row][column], 0); });
    const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> principal(tensor);
    Eigen::Array3d second_moments = tensor.trace() / 2 - principal.eigenvalues().array();
    if (second_moments.minCoeff() >= 0 && principal.eigenvalues().minCoeff() >= least_moment) return;

    second_moments = second_moments.max(std::max(least_moment, least_share * second_moments.abs().maxCoeff()));
    const Eigen::Vector3d moments = second_moments.sum() - second_moments;
    const Eigen::Matrix3d repaired =
        principal.eigenvectors() * moments.asDiagonal() * principal.eigenvectors().transpose();
    for (int row = 0; row < 3; ++row) {
        for (int column = row; column < 3; ++column) inertia.SetAttribute(names[row][column], repaired(row, column));
    }
}

std::vector<UrdfMimic> mimics_of(Element& robot) {
    std::map<std::string, std::string> types;
    for (const Element* joint : children_of(robot, "joint"))
        types[attribute_of(joint, "name")] = attribute_of(joint, "type");
    std::vector<UrdfMimic> mimics;
    for (const Element* joint : children_of(robot, "joint")) {
        const Element* mimic = joint->FirstChildElement("mimic");
        const std::string name = attribute_of(joint, "name"), source = attribute_of(mimic, "joint");
        if (mimic == nullptr || types[name] == "fixed") continue;
        if (!types.contains(source))
            throw input_error("joint '{}' mimics '{}', and there is no such joint", name, source);
        mimics.push_back({name, types[source] == "fixed" ? "" : source, number_of(*mimic, "multiplier", 1),
                          number_of(*mimic, "offset", 0)});
    }
    return mimics;
}

void prepare_for_mujoco(Element& robot, const UrdfOptions& options, UrdfFile& urdf) {
    if (robot.FirstChildElement("link") == nullptr)
        throw InputError("the robot has no links; if this is a xacro file, expand it with xacro first");
    resolve_meshes(robot, urdf);
    if (!options.as_in_mujoco) urdf.mimics = mimics_of(robot);
    if (!options.repair_inertia) return;
    for (Element* link : children_of(robot, "link")) {
        if (Element* inertia = descendant_of(*link, "inertial", "inertia")) repair_inertia(*inertia);
    }
}

/// The document's text, with every element on its own original line, so that MuJoCo's line numbers are the file's.
class LinePreservingPrinter : public tinyxml2::XMLPrinter {
public:
    LinePreservingPrinter() : XMLPrinter(nullptr, true) {}

    bool VisitEnter(const Element& element, const tinyxml2::XMLAttribute* attributes) override {
        SealElementIfJustOpened();
        for (; line_ < element.GetLineNum(); ++line_) Putc('\n');
        return XMLPrinter::VisitEnter(element, attributes);
    }
    bool Visit(const tinyxml2::XMLText&) override { return true; }
    bool Visit(const tinyxml2::XMLComment&) override { return true; }

private:
    int line_ = 1;
};

}  // namespace

std::optional<UrdfFile> read_urdf(const fs::path& file, const UrdfOptions& options) {
    if (file.extension() != ".urdf" && read_text_opening(file).find("<robot") == std::string::npos) return {};
    tinyxml2::XMLDocument document;
    if (document.Parse(read_text_file(file, urdf_format).c_str()) != tinyxml2::XML_SUCCESS)
        throw input_error("{} is not well-formed XML: {}", file.string(), document.ErrorStr());
    Element* robot = document.FirstChildElement("robot");
    if (robot == nullptr) return {};

    UrdfFile urdf{.path = file};
    try {
        prepare_for_mujoco(*robot, options, urdf);
    } catch (const InputError& cause) {
        throw input_error("{}: {}", file.string(), cause.what());
    }
    LinePreservingPrinter printer;
    robot->Accept(&printer);
    urdf.xml = printer.CStr();
    return urdf;
}

}  // namespace trine::physics
