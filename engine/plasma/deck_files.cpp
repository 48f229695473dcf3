#include "engine/plasma/deck_files.h"

#include "engine/plasma/particle_file.h"

namespace trine::engine {
namespace {

Json::json_pointer pointer_to(std::string key) {
    std::ranges::replace(key, '.', '/');
    return Json::json_pointer('/' + key);
}

}  // namespace

particles::Deck load_plasma_deck(const std::filesystem::path& file, const std::vector<std::string>& settings,
                                 const StoredRun* original) {
    const auto locate = [&](const std::string& key, const std::string& name) -> std::filesystem::path {
        if (original == nullptr) return file.parent_path() / name;
        // A setting may name another file than the run had, from the working folder.
        const Json stored = original->manifest().value("inputs", Json::object());
        return stored.value(pointer_to(key), "") == name ? original->find_large_input(key)
                                                         : std::filesystem::path(name);
    };
    return particles::read_deck(file, settings, {locate, read_openpmd_particles});
}

}  // namespace trine::engine
