// The trine program: the command line, with the kinds of run that engine/CMakeLists.txt lists.
#include "apps/cli/program.h"

// The build generates kinds.inc, with TRINE_KIND(name) for each kind, and TRINE_VIEWER_KIND(name) for each one that has
// a viewer folder. Only references are passed on here, so the types need no definitions.

namespace trine::engine {
class Kind;
void register_kind(const Kind& kind);
}  // namespace trine::engine

namespace trine::viewer {
struct ViewerKind;
void register_viewer(const ViewerKind& kind);
}  // namespace trine::viewer

// clang-format off
#define TRINE_KIND(name) namespace trine::engine { const Kind& name##_kind(); }
#define TRINE_VIEWER_KIND(name) namespace trine::viewer { const ViewerKind& name##_viewer(); }
// clang-format on
#include "kinds.inc"
#undef TRINE_KIND
#undef TRINE_VIEWER_KIND

int main(int argc, char** argv) {
#define TRINE_KIND(name) trine::engine::register_kind(trine::engine::name##_kind());
#define TRINE_VIEWER_KIND(name) trine::viewer::register_viewer(trine::viewer::name##_viewer());
#include "kinds.inc"
    return trine::cli::run_program(argc, argv);
}
