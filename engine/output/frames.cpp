#include "engine/output/frames.h"

#include <fmt/ranges.h>

#include "compute/error.h"

namespace trine::engine {
namespace {

constexpr const char* format_name = "trine-robot-run";

template <class T>
std::vector<T> read_shaped(const hdf5::Object& file, const std::string& name, const hdf5::Shape& expected) {
    const hdf5::Object dataset = file.open_dataset(name);
    if (dataset.shape() != expected)
        throw make_error("/{} has the shape {}, and should have {}", name, dataset.shape(), expected);
    return dataset.read<T>();
}

}  // namespace

hdf5::Shape Series::shape(std::size_t frames, std::size_t worlds) const {
    if (items) return {frames, worlds, items->size(), names.size()};
    return {frames, worlds, names.size()};
}

std::size_t Manifest::bytes_per_frame() const {
    std::size_t per_world = sizeof(std::uint8_t);
    for (const Series& one : series) per_world += sizeof(float) * one.per_world();
    return sizeof(std::int64_t) + sizeof(double) + worlds * per_world;
}

Json Manifest::to_json() const {
    Json json = {{"format", format_name},
                 {"format_version", format_version},
                 {"trine_version", TRINE_VERSION},
                 {"worlds", worlds},
                 {"settings", settings}};
    for (const Series& one : series) {
        json["series"][one.name] = {{"names", one.names}, {"units", one.units}};
        if (one.items) json["series"][one.name]["items"] = *one.items;
    }
    json["geom_names"] = geom_names;
    return json;
}

Manifest Manifest::from_json(const Json& json) {
    if (json.value("format", "") != format_name) throw make_error("it does not describe a Trine run");
    if (const int version = json.at("format_version"); version > format_version) {
        throw make_error("it has format version {}, and this Trine reads up to {}; use a newer Trine", version,
                         format_version);
    }
    Manifest manifest{.worlds = json.at("worlds")};
    manifest.settings = json.at("settings");
    json.at("geom_names").get_to(manifest.geom_names);
    for (const auto& [name, labels] : json.at("series").items()) {
        manifest.series.push_back({name, labels.at("names"), labels.at("units")});
        if (labels.contains("items")) manifest.series.back().items = labels["items"].get<std::vector<std::string>>();
    }
    return manifest;
}

std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

void create_datasets(const hdf5::Object& file, const Manifest& manifest, std::size_t frames) {
    file.set_attribute("format", format_name);
    file.set_attribute("format_version", format_version);
    file.set_attribute("settings", to_text(manifest.settings));
    file.create_dataset<std::int64_t>("step", {frames}).set_attribute("units", "1");
    file.create_dataset<double>("time", {frames}).set_attribute("units", "s");
    file.create_dataset<std::uint8_t>("status", {frames, manifest.worlds})
        .set_attribute("bits",
                       fmt::format("{}: diverged, {}: contacts overflowed", status_diverged, status_overflowed));
    for (const Series& series : manifest.series) {
        const hdf5::Object dataset = file.create_dataset<float>(series.name, series.shape(frames, manifest.worlds));
        dataset.set_attribute("names", series.names);
        dataset.set_attribute("units", series.units);
        if (series.items) dataset.set_attribute("items", *series.items);
        if (series.name == "contacts") dataset.set_attribute("geom_names", manifest.geom_names);
    }
}

void write_frames(const hdf5::Object& file, const Manifest& manifest, const Frames& frames, std::size_t first_frame) {
    file.open_dataset("step").write(frames.step, first_frame);
    file.open_dataset("time").write(frames.time, first_frame);
    file.open_dataset("status").write(frames.status, first_frame);
    for (std::size_t i = 0; i < manifest.series.size(); ++i) {
        file.open_dataset(manifest.series[i].name).write(frames.values[i], first_frame);
    }
}

std::size_t count_frames(const hdf5::Object& file) { return file.open_dataset("step").shape().at(0); }

Frames read_frames(const hdf5::Object& file, const Manifest& manifest) {
    const std::size_t count = count_frames(file);
    Frames frames{read_shaped<std::int64_t>(file, "step", {count}), read_shaped<double>(file, "time", {count}),
                  read_shaped<std::uint8_t>(file, "status", {count, manifest.worlds})};
    for (const Series& series : manifest.series) {
        frames.values.push_back(read_shaped<float>(file, series.name, series.shape(count, manifest.worlds)));
    }
    return frames;
}

}  // namespace trine::engine
