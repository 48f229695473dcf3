#include "tests/support/scene.h"

#include <random>

#include "physics/import/mujoco_adapter.h"

namespace trine::test {

namespace fs = std::filesystem;

fs::path data_file(const std::string& name) { return outside_data("physics/models") / name; }

physics::Model load_file(const fs::path& file) { return physics::import_model(physics::compile_file(file)); }
physics::Model load_xml(const std::string& xml) { return load_file(ScratchFile(xml).path); }

Oracle::Oracle(const fs::path& file) {
    mju_user_warning = [](const char*) {};  // or it writes a log file
    std::array<char, 1024> error{};
    m = mj_loadXML(file.c_str(), nullptr, error.data(), int(error.size()));
    if (m == nullptr) throw make_error("{}", error.data());
    d = mj_makeData(m);
}

Oracle::~Oracle() {
    mj_deleteData(d);
    mj_deleteModel(m);
}

physics::Model Oracle::imported() const { return physics::import_model(physics::arrays_of(*m)); }

void Oracle::set(const physics::Keyframe& state) const {
    mj_resetData(m, d);
    std::ranges::copy(state.qpos, d->qpos);
    std::ranges::copy(state.qvel, d->qvel);
    std::ranges::copy(state.ctrl, d->ctrl);
    std::ranges::copy(state.act, d->act);
    std::ranges::copy(state.mocap_pos, d->mocap_pos);
    std::ranges::copy(state.mocap_quat, d->mocap_quat);
}

std::vector<std::vector<kernel::ContactReport>> contacts_of(physics::Worlds& worlds) {
    worlds.forward();
    const std::vector<float> floats = worlds.read(Field::contacts);
    std::vector<kernel::ContactReport> all(floats.size() * sizeof(float) / sizeof(kernel::ContactReport));
    std::ranges::copy(std::as_bytes(std::span(floats)), std::as_writable_bytes(std::span(all)).begin());
    std::vector<std::vector<kernel::ContactReport>> found(worlds.count());
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i].first_geom >= 0) found[i / worlds.options().max_contacts].push_back(all[i]);
    }
    return found;
}

void set_states(physics::Worlds& worlds, const std::vector<physics::Keyframe>& states) {
    using physics::Keyframe;
    for (const auto& [field, member] : {std::pair(Field::qpos, &Keyframe::qpos),
                                        {Field::qvel, &Keyframe::qvel},
                                        {Field::act, &Keyframe::act},
                                        {Field::ctrl, &Keyframe::ctrl},
                                        {Field::mocap_pos, &Keyframe::mocap_pos},
                                        {Field::mocap_quat, &Keyframe::mocap_quat}}) {
        std::vector<float> all;
        for (const Keyframe& state : states) std::ranges::copy(state.*member, std::back_inserter(all));
        worlds.write(field, all);
    }
}

std::vector<physics::Keyframe> random_states(const physics::Model& model, int count, float reach) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit(-1, 1);
    std::vector<physics::Keyframe> states(count, model.initial);
    for (physics::Keyframe& state : states) {
        for (float& q : state.qpos) q += reach * unit(random);
        for (float& v : state.qvel) v = 3 * unit(random);
        for (float& a : state.act) a = 0.5f + 0.5f * unit(random);
        for (float& u : state.ctrl) u = unit(random);
        for (float& x : state.mocap_pos) x += reach * unit(random);
        for (float& x : state.mocap_quat) x += reach * unit(random);
    }
    return states;
}

bool Trial::unflagged() {
    return std::ranges::all_of(worlds.status(), [](const kernel::WorldStatus& status) {
        return status.diverged_at == 0 && status.overflowed_at == 0 && status.unconverged_at == 0;
    });
}

}  // namespace trine::test
