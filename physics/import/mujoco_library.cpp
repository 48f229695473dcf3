// Our own copy of MuJoCo, loaded privately. The process may hold another version, whose structs
// differ, and ordinary linking would silently mix the two.
#include <dlfcn.h>
#include <mujoco/mujoco.h>

#include <array>
#include <csetjmp>
#include <cstring>
#include <fstream>
#include <mutex>

#include "foundation/private_library.h"
#include "foundation/text/text_file.h"
#include "physics/import/import.h"
#include "physics/import/mujoco_adapter.h"

namespace trine::physics {
namespace {

namespace fs = std::filesystem;

#ifdef TRINE_SANITIZE
constexpr int private_binding = RTLD_NOW | RTLD_LOCAL;  // AddressSanitizer refuses deep binding
#else
constexpr int private_binding = RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND;
#endif

/// MuJoCo would print its messages, write them to a file, and exit on an error. They come here instead.
struct Trap {
    std::jmp_buf escape;
    std::array<char, 2048> message;
};

thread_local Trap* trap = nullptr;

void trap_message(const mjLogMessage* message) {
    if (trap == nullptr || message->level < mjLOG_WARNING) return;
    *fmt::format_to_n(trap->message.data(), trap->message.size() - 1, "{}", message->subject).out = '\0';
    if (message->level == mjLOG_ERROR) std::longjmp(trap->escape, 1);
}

fs::path library_path() { return private_library("libmujoco.so." TRINE_MUJOCO_VERSION); }

bool is_binary(const fs::path& file) { return file.extension() == ".mjb"; }

class Mujoco {
public:
    Mujoco() : handle_(dlopen(library_path().c_str(), private_binding)) {
        if (handle_ == nullptr) throw make_error("cannot load MuJoCo's model compiler: {}", dlerror());
        if (const int version = find<decltype(mj_version)>("mj_version")(); version != mjVERSION_HEADER) {
            throw make_error("{} is MuJoCo version {}, and Trine needs {}", library_path().string(), version,
                             mjVERSION_HEADER);
        }
    }

    ModelArrays compile(const fs::path& file) {
        const std::scoped_lock lock(mutex_);  // mj_loadXML keeps the last model that it read
        Trap caught{};
        const std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model(
            load(file.c_str(), is_binary(file), caught), find<decltype(mj_deleteModel)>("mj_deleteModel"));
        if (model) return arrays_of(*model);

        if (!is_binary(file) && !looks_like_xml(file))
            throw input_error("{} is not a model, which is MJCF or URDF in XML, or is named .mjb", file.string());
        std::string message = caught.message.data();
        message.erase(message.find_last_not_of("\n ") + 1);
        throw input_error("{}: {}", file.string(), message.empty() ? "this is not a model that MuJoCo reads" : message);
    }

private:
    template <class Function>
    Function* find(const char* name) const {
        void* symbol = dlsym(handle_, name);
        if (symbol == nullptr) throw make_error("{} has no {}", library_path().string(), name);
        return reinterpret_cast<Function*>(symbol);
    }

    /// Holds nothing with a destructor, because an error leaves MuJoCo by longjmp.
    mjModel* load(const char* file, bool binary, Trap& caught) const {
        auto* const load_binary = find<decltype(mj_loadModel)>("mj_loadModel");
        auto* const load_xml = find<decltype(mj_loadXML)>("mj_loadXML");
        auto* const set_handler = find<decltype(mju_setLogHandler)>("mju_setLogHandler");
        mjModel* volatile model = nullptr;
        // Only for now: the loader gives this copy to any later code that links the same version.
        const mjfLogHandler others = set_handler(trap_message);
        trap = &caught;
        if (setjmp(caught.escape) == 0) {
            model = binary ? load_binary(file, nullptr)
                           : load_xml(file, nullptr, caught.message.data(), int(caught.message.size()));
        }
        trap = nullptr;
        set_handler(others);
        return model;
    }

    void* handle_;
    std::mutex mutex_;
};

}  // namespace

ModelArrays compile_file(const fs::path& file) {
    refuse_special_file(file, "a model file");
    if (!std::ifstream(file)) throw input_error("cannot open {}: {}", file.string(), std::strerror(errno));
    static Mujoco mujoco;
    return mujoco.compile(file);
}

}  // namespace trine::physics
