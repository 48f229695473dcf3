#include "tests/support/scene.h"

#include <unistd.h>

#include <fstream>

#include "physics/import/mujoco_adapter.h"

namespace trine::test {

namespace fs = std::filesystem;

fs::path data_file(const std::string& name) {
    const char* root = std::getenv("TRINE_DATA");
    return fs::path(root != nullptr ? root : "../shared") / "physics/models" / name;
}

ScratchFile::ScratchFile(const std::string& text, const std::string& extension) {
    static int made = 0;
    path = fs::temp_directory_path() / fmt::format("trine-test-{}-{}{}", getpid(), made++, extension);
    std::ofstream(path) << text;
}

ScratchFile::~ScratchFile() {
    std::error_code ignored;
    fs::remove(path, ignored);
}

physics::Model load_file(const fs::path& file) { return physics::import_model(physics::compile_file(file)); }
physics::Model load_xml(const std::string& xml) { return load_file(ScratchFile(xml).path); }

Oracle::Oracle(const fs::path& file) {
    std::array<char, 1024> error{};
    m = mj_loadXML(file.c_str(), nullptr, error.data(), int(error.size()));
    if (m == nullptr) throw Error("{}", error.data());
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
    for (std::ptrdiff_t i = 0; i < m->nmocap; ++i) {
        std::copy_n(state.mocap.begin() + 7 * i, 3, d->mocap_pos + 3 * i);
        std::copy_n(state.mocap.begin() + 7 * i + 3, 4, d->mocap_quat + 4 * i);
    }
}

bool Trial::unflagged() {
    return std::ranges::all_of(worlds.status(), [](const kernel::WorldStatus& status) {
        return status.diverged_at == 0 && status.overflowed_at == 0;
    });
}

}  // namespace trine::test
