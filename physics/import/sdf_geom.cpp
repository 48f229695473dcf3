#include "physics/import/sdf_geom.h"

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

/// Does nothing if the model's MuJoCo lacks the array.
void append(ModelArrays& m, const std::string& key, const auto& values) {
    const auto found = m.arrays.find(key);
    if (found != m.arrays.end()) found->second.values.insert(found->second.values.end(), values.begin(), values.end());
}

int add_to_count(ModelArrays& m, const std::string& key, std::size_t more) {
    const int before = m.count(key);
    m.arrays.at(key).values = {double(before + more)};
    return before;
}

int add_mesh(ModelArrays& m, const SurfaceMesh& mesh, const std::string& name) {
    const auto add_range = [&](const std::string& part, std::size_t count) {
        append(m, "mesh_" + part + "adr", std::array{count > 0 ? add_to_count(m, "nmesh" + part, count) : NONE});
        append(m, "mesh_" + part + "num", std::array{double(count)});
    };
    for (const char* part : {"vert", "normal"}) add_range(part, mesh.vertices.size());
    add_range("face", mesh.triangles.size());
    for (const char* part : {"texcoord", "graph", "poly"}) add_range(part, 0);
    for (const Eigen::Vector3f& vertex : mesh.vertices) append(m, "mesh_vert", vertex);
    for (const Eigen::Vector3f& normal : mesh.pseudonormals()) append(m, "mesh_normal", normal.normalized());
    for (const char* key : {"mesh_face", "mesh_facenormal", "mesh_facetexcoord"}) {
        for (const auto& triangle : mesh.triangles) append(m, key, triangle);
    }
    for (const char* key : {"mesh_polymapadr", "mesh_polymapnum"})
        append(m, key, std::vector<int>(mesh.vertices.size()));
    m.names["mesh"].push_back(name);
    return add_to_count(m, "nmesh", 1);
}

int add_default_geom(ModelArrays& m, const std::string& name) {
    const ModelArrays defaults = compile_text(R"(<mujoco><worldbody><geom size="1"/></worldbody></mujoco>)");
    for (auto& [key, array] : m.arrays) {
        if (!key.starts_with("geom_")) continue;
        const auto found = defaults.arrays.find(key);
        std::vector<double> row = found != defaults.arrays.end() ? found->second.values : std::vector<double>();
        row.resize(array.columns);
        append(m, key, row);
    }
    m.names["geom"].push_back(name);
    return add_to_count(m, "ngeom", 1);
}

}  // namespace

void add_sdf_geom(ModelArrays& m, const SurfaceMesh& mesh, const SdfGeom& geom) {
    const int g = geom.replaces ? *geom.replaces : add_default_geom(m, geom.name);
    const auto set = [&](const char* key, const std::vector<double>& row) {
        Array& array = m.arrays.at(key);
        std::ranges::copy(row, array.values.begin() + std::ptrdiff_t(g) * array.columns);
    };
    set("geom_type", {mjGEOM_SDF});
    set("geom_dataid", {double(add_mesh(m, mesh, geom.mesh_name))});
    set("geom_bodyid", {double(geom.body)});
    set("geom_group", {double(geom.group)});
    set("geom_pos", {0, 0, 0});
    set("geom_quat", {1, 0, 0, 0});
    set("geom_matid", {NONE});
    set("geom_rgba", {0.5, 0.5, 0.5, 1});
}

}  // namespace trine::physics
