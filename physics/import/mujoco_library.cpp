#include "physics/import/mujoco_library.h"

#include <dlfcn.h>

#include <array>
#include <csetjmp>
#include <mutex>

#include "foundation/error.h"
#include "foundation/private_library.h"

namespace trine::physics {
namespace {

#ifdef TRINE_SANITIZE
constexpr int private_binding = RTLD_NOW | RTLD_LOCAL;  // AddressSanitizer refuses deep binding
#else
constexpr int private_binding = RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND;
#endif

std::filesystem::path library_path() { return private_library("libmujoco.so." TRINE_MUJOCO_VERSION); }

void* symbol_in(void* library, const char* name) {
    void* symbol = dlsym(library, name);
    if (symbol == nullptr) throw make_error("{} has no {}", library_path().string(), name);
    return symbol;
}

void* open_library() {
    void* library = dlopen(library_path().c_str(), private_binding);
    if (library == nullptr) throw make_error("cannot load MuJoCo's model compiler: {}", dlerror());
    const int version = reinterpret_cast<decltype(&mj_version)>(symbol_in(library, "mj_version"))();
    if (version != mjVERSION_HEADER) {
        throw make_error("{} is MuJoCo version {}, and Trine needs {}", library_path().string(), version,
                         mjVERSION_HEADER);
    }
    return library;
}

/// MuJoCo would print its messages, write them to a file, and exit on an error. They come here instead.
struct Trap {
    std::jmp_buf escape;
    std::array<char, 2048> message;

    void keep(const char* text) { *fmt::format_to_n(message.data(), message.size() - 1, "{}", text).out = '\0'; }
};

thread_local Trap* active_trap = nullptr;
std::mutex handler_mutex;

void trap_message(const mjLogMessage* message) {
    if (active_trap == nullptr || message->level < mjLOG_WARNING) return;
    active_trap->keep(message->subject);
    if (message->level == mjLOG_ERROR) std::longjmp(active_trap->escape, 1);
}

/// The result of `call(trap)`, which is null on failure. The call holds nothing with a destructor, because an error
/// leaves MuJoCo by longjmp.
template <class Result, class Call>
Result* trapped(Call call) {
    const std::scoped_lock lock(handler_mutex);
    auto* const set_handler = TRINE_MUJOCO(mju_setLogHandler);
    Trap trap{};
    Result* volatile result = nullptr;
    // Only for now: the loader gives this copy to any later code that links the same version.
    const mjfLogHandler others = set_handler(trap_message);
    active_trap = &trap;
    if (setjmp(trap.escape) == 0) result = call(trap);
    active_trap = nullptr;
    set_handler(others);
    if (result != nullptr) return result;

    std::string message = trap.message.data();
    message.erase(message.find_last_not_of("\n ") + 1);
    throw InputError(message.empty() ? "this is not a model that MuJoCo reads" : message);
}

MujocoSpec parse_with(decltype(&mj_parseXML) parse, const char* source) {
    return {trapped<mjSpec>(
                [&](Trap& trap) { return parse(source, nullptr, trap.message.data(), int(trap.message.size())); }),
            TRINE_MUJOCO(mj_deleteSpec)};
}

}  // namespace

void* mujoco_symbol(const char* name) {
    static void* const library = open_library();
    return symbol_in(library, name);
}

MujocoModel load_mjb(const std::filesystem::path& file) {
    auto* const load = TRINE_MUJOCO(mj_loadModel);
    return {trapped<mjModel>([&](Trap&) { return load(file.c_str(), nullptr); }), TRINE_MUJOCO(mj_deleteModel)};
}

MujocoSpec parse_xml_file(const std::filesystem::path& file) {
    return parse_with(TRINE_MUJOCO(mj_parseXML), file.c_str());
}

MujocoSpec parse_xml_text(const std::string& xml) { return parse_with(TRINE_MUJOCO(mj_parseXMLString), xml.c_str()); }

MujocoModel compile_spec(mjSpec& spec) {
    auto* const compile = TRINE_MUJOCO(mj_compile);
    auto* const last_error = TRINE_MUJOCO(mjs_getError);
    const auto call = [&](Trap& trap) {
        mjModel* model = compile(&spec, nullptr);
        if (model == nullptr) trap.keep(last_error(&spec));
        return model;
    };
    return {trapped<mjModel>(call), TRINE_MUJOCO(mj_deleteModel)};
}

MujocoData collide_at_rest(const mjModel& model) {
    auto* const make = TRINE_MUJOCO(mj_makeData);
    auto* const place = TRINE_MUJOCO(mj_kinematics);
    auto* const collide = TRINE_MUJOCO(mj_collision);
    MujocoData data(trapped<mjData>([&](Trap&) { return make(&model); }), TRINE_MUJOCO(mj_deleteData));
    trapped<mjData>([&](Trap&) {
        place(&model, data.get());
        collide(&model, data.get());
        return data.get();
    });
    return data;
}

}  // namespace trine::physics
