#include "engine/scene/splats_pose.h"

#include <fmt/ranges.h>

#include <cfloat>
#include <numbers>

#include "engine/scene/scene_keys.h"
#include "splatting/arrays.h"

namespace trine::engine {
namespace {

constexpr double radians_in_a_degree = std::numbers::pi / 180;

/// The turn about x is found last, so it is right even in gimbal lock.
Eigen::Vector3d to_degrees(const Eigen::Quaterniond& rotation) {
    const Eigen::Vector3d x = rotation * Eigen::Vector3d::UnitX();
    Eigen::Vector3d degrees(0, std::atan2(-x.z(), x.head<2>().norm()), std::atan2(x.y(), x.x()));
    degrees /= radians_in_a_degree;
    const Eigen::Vector3d y = splatting::rotation_by_degrees(degrees).inverse() * rotation * Eigen::Vector3d::UnitY();
    degrees.x() = std::atan2(y.z(), y.y()) / radians_in_a_degree;
    return degrees;
}

}  // namespace

SplatsPose read_pose(TableReader& table) {
    SplatsPose pose{
        numbers<3, double>(table, "position").value_or(Eigen::Vector3d::Zero()),
        splatting::rotation_by_degrees(numbers<3, double>(table, "rotate").value_or(Eigen::Vector3d::Zero()))};
    table.read("scale", pose.scale);
    if (!(pose.scale >= FLT_MIN && pose.scale <= FLT_MAX)) throw table.error("scale", "must be positive");
    if (const auto corners = numbers<6, double>(table, "crop"))
        pose.crop.emplace(corners->head<3>(), corners->tail<3>());
    if (pose.crop && pose.crop->isEmpty())
        throw table.error("crop", "must be the lowest x, y and z, and then the highest");
    return pose;
}

SplatsPose pose_in(const std::string& scene, const std::string& name) {
    const toml::table values = parse_toml(scene, "the scene", {});
    TableReader table = TableReader(values, "").table("splats").table(name);
    return read_pose(table);
}

std::string with_pose(std::string scene, const std::string& name, const SplatsPose& pose) {
    const auto set = [&](const char* key, const std::string& value) {
        const toml::table values = parse_toml(scene, "the scene", {});
        scene = with_value_set(scene, *values["splats"][name].as_table(), key, value, "file");
    };
    // An error in the rotation or the scale grows with the distance from the capture's origin.
    const int digits = 6 + int(std::log10(std::max(pose.position.norm(), 1.0)));
    const auto text_of = [&](const Eigen::Vector3d& v) {
        const Eigen::Vector3d rounded =
            (v * std::pow(10, digits)).array().round() / std::pow(10, digits) + 0.0;  // no -0
        return fmt::format("{:.{}g}", fmt::join(rounded, ", "), digits + 1);
    };
    if (pose.crop) set("crop", fmt::format("[{}, {}]", text_of(pose.crop->min()), text_of(pose.crop->max())));
    set("position", fmt::format("[{}]", text_of(pose.position)));
    set("rotate", fmt::format("[{}]", text_of(to_degrees(pose.rotation))));
    set("scale", fmt::format("{:.{}g}", pose.scale, digits));
    return scene;
}

}  // namespace trine::engine
