#include "engine/robots/frames.h"

#include <fmt/ranges.h>

#include "foundation/assert.h"
#include "foundation/error.h"

namespace trine::engine {
namespace {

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

std::string ImageSeries::name() const { return fmt::format("{}/{}", image_kinds.at(kind), camera); }

hdf5::Shape ImageSeries::shape(std::size_t frames, std::size_t worlds) const {
    return kind == 0 ? hdf5::Shape{frames, worlds, height, width, 3} : hdf5::Shape{frames, worlds, height, width};
}

ImageValues ImageSeries::empty_values() const {
    return std::array<ImageValues, 3>{std::vector<std::uint8_t>(), std::vector<float>(), std::vector<std::int32_t>()}
        .at(kind);
}

void Frames::clear(const Manifest& manifest) {
    step.clear();
    time.clear();
    status.clear();
    values.resize(manifest.series.size());
    for (std::vector<float>& each : values) each.clear();
    while (images.size() < manifest.images.size()) images.push_back(manifest.images[images.size()].empty_values());
    for (ImageValues& image : images) std::visit([](auto& each) { each.clear(); }, image);
}

void Frames::cut_to(std::size_t count) {
    TRINE_ASSERT(count <= size() && size() > 0);
    const auto cut = [count, all = size()](auto& each) { each.resize(each.size() / all * count); };
    cut(step);
    cut(time);
    cut(status);
    std::ranges::for_each(values, cut);
    for (ImageValues& image : images) std::visit(cut, image);
}

std::size_t Manifest::bytes_per_frame() const {
    std::size_t per_world = sizeof(std::uint8_t);
    for (const Series& one : series) per_world += sizeof(float) * one.per_world();
    for (const ImageSeries& one : images) per_world += (one.kind == 0 ? 3 : sizeof(float)) * one.width * one.height;
    return sizeof(std::int64_t) + sizeof(double) + worlds * per_world;
}

Json Manifest::to_json() const {
    Json json = {{"worlds", worlds}, {"settings", settings}, {"series", Json::object()}};
    for (const Series& one : series) {
        json["series"][one.name] = {{"names", one.names}, {"units", one.units}};
        if (one.items) json["series"][one.name]["items"] = *one.items;
        if (one.integers) json["series"][one.name]["type"] = "int32";
    }
    json["images"] = Json::array();
    for (const ImageSeries& one : images) {
        json["images"].push_back({{"kind", image_kinds.at(one.kind)},
                                  {"camera", one.camera},
                                  {"width", one.width},
                                  {"height", one.height},
                                  {"intrinsics", one.intrinsics}});
        if (!one.distortion.empty())
            json["images"].back().update({{"distortion", one.distortion}, {"fisheye", one.fisheye}});
    }
    json["geom_names"] = geom_names;
    json["segment_names"] = segment_names;
    json["inputs"] = inputs;
    return json;
}

Manifest Manifest::from_json(const Json& json) {
    Manifest manifest{.worlds = read_count<std::size_t>(json.at("worlds"))};
    manifest.settings = json.at("settings");
    manifest.inputs = json.value("inputs", Json::object());
    if (!manifest.inputs.is_object()) throw make_error("its inputs are not a table");
    json.at("geom_names").get_to(manifest.geom_names);
    for (const auto& [name, labels] : json.at("series").items()) {
        manifest.series.push_back({name, labels.at("names"), labels.at("units")});
        if (labels.contains("items")) manifest.series.back().items = labels["items"].get<std::vector<std::string>>();
        manifest.series.back().integers = labels.value("type", "float32") == "int32";
    }
    manifest.segment_names = json.value("segment_names", manifest.segment_names);
    for (const Json& one : json.value("images", Json::array())) {
        const auto kind = std::ranges::find(image_kinds, one.at("kind").get<std::string>());
        if (kind == image_kinds.end()) throw make_error("it has images of the unknown kind {}", one["kind"].dump());
        manifest.images.push_back({std::size_t(kind - image_kinds.begin()), one.at("camera"),
                                   read_count<std::size_t>(one.at("width")), read_count<std::size_t>(one.at("height")),
                                   one.at("intrinsics"), one.value("distortion", std::vector<float>()),
                                   one.value("fisheye", false)});
    }
    return manifest;
}

void create_datasets(const hdf5::Object& file, const Manifest& manifest, std::size_t frames) {
    file.create_dataset<std::int64_t>("step", {frames}).set_attribute("units", "1");
    file.create_dataset<double>("time", {frames}).set_attribute("units", "s");
    file.create_dataset<std::uint8_t>("status", {frames, manifest.worlds})
        .set_attribute("bits", fmt::format("{}: diverged, {}: contacts overflowed, {}: the solver gave up",
                                           status_diverged, status_overflowed, status_unconverged));
    for (const Series& series : manifest.series) {
        const hdf5::Shape shape = series.shape(frames, manifest.worlds);
        const hdf5::Object dataset = series.integers ? file.create_dataset<std::int32_t>(series.name, shape)
                                                     : file.create_dataset<float>(series.name, shape);
        dataset.set_attribute("names", series.names);
        dataset.set_attribute("units", series.units);
        if (series.items) dataset.set_attribute("items", *series.items);
        if (series.name == "contacts") dataset.set_attribute("geom_names", manifest.geom_names);
    }
    for (const ImageSeries& series : manifest.images) {
        const auto create = [&]<class T>(const std::vector<T>&) {
            return file.create_dataset<T>(series.name(), series.shape(frames, manifest.worlds));
        };
        const hdf5::Object dataset = std::visit(create, series.empty_values());
        dataset.set_attribute("intrinsics", series.intrinsics);
        if (!series.distortion.empty())
            dataset.set_attribute(series.fisheye ? "fisheye_distortion" : "distortion", series.distortion);
        if (image_kinds[series.kind] == "segmentation") dataset.set_attribute("names", manifest.segment_names);
    }
}

void write_frames(const hdf5::Object& file, const Manifest& manifest, const Frames& frames, std::size_t first_frame) {
    TRINE_ASSERT(frames.time.size() == frames.size() && frames.status.size() == frames.size() * manifest.worlds);
    TRINE_ASSERT(frames.values.size() == manifest.series.size());
    file.open_dataset("step").write(frames.step, first_frame);
    file.open_dataset("time").write(frames.time, first_frame);
    file.open_dataset("status").write(frames.status, first_frame);
    for (std::size_t i = 0; i < manifest.series.size(); ++i) {
        file.open_dataset(manifest.series[i].name).write(frames.values[i], first_frame);
    }
    for (std::size_t i = 0; i < manifest.images.size(); ++i) {
        std::visit([&](const auto& values) { file.open_dataset(manifest.images[i].name()).write(values, first_frame); },
                   frames.images[i]);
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
    for (const ImageSeries& series : manifest.images) {
        const auto read = [&]<class T>(const std::vector<T>&) {
            return ImageValues(read_shaped<T>(file, series.name(), series.shape(count, manifest.worlds)));
        };
        frames.images.push_back(std::visit(read, series.empty_values()));
    }
    return frames;
}

}  // namespace trine::engine
