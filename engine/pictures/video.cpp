#include "engine/pictures/video.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "foundation/error.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr double min_fps = 0.01, max_fps = 1000;
constexpr std::size_t longest_log = 1000;
constexpr int output_descriptor = 3;  // in ffmpeg

// Players expect 4:2:0 chroma subsampling, so an odd width or height is padded with a black line. They also guess the
// colour space unless it is stated.
constexpr const char* filters = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p";

/// ffmpeg's name for the container. The codec is that container's default.
const char* container_of(const fs::path& file) {
    const fs::path ending = file.extension();
    if (ending == ".mp4") return "mp4";
    if (ending == ".mov") return "mov";
    if (ending == ".mkv") return "matroska";
    if (ending == ".webm") return "webm";
    throw input_error("cannot write {}: a video's name must end in .mp4, .mov, .mkv or .webm", file.string());
}

// This marks a video as ours: in Matroska and WebM as the WritingApp, and in MP4 and QuickTime in a last, `free` box.
// Unlike a tag, neither passes into a video that is made from it.
constexpr std::string_view video_mark = "Rendered by Trine";

bool has_boxes(std::string_view container) { return container == "mp4" || container == "mov"; }

std::string marking_box() {
    return std::string{0, 0, 0, char(8 + video_mark.size())} + "free" + std::string(video_mark);
}

bool is_own_video(const fs::path& file) {
    constexpr std::size_t header_bytes = 1024;
    std::ifstream stream(file, std::ios::binary);
    std::string start(header_bytes, '\0'), end(marking_box().size(), '\0');
    stream.read(start.data(), std::ssize(start));
    stream.clear();
    stream.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
    return end == marking_box() || start.find(video_mark) != std::string::npos;
}

fs::path find_ffmpeg() {
    const char* folders = std::getenv("PATH");
    std::istringstream list(folders != nullptr ? folders : "/usr/bin");
    for (std::string folder; std::getline(list, folder, ':');) {
        fs::path program = fs::path(folder) / "ffmpeg";
        if (access(program.c_str(), X_OK) == 0 && fs::is_regular_file(program)) return program;
    }
    throw input_error(
        "video needs the ffmpeg program, which is not in PATH. On Debian or Ubuntu, run: sudo apt-get "
        "install ffmpeg");
}

std::vector<std::string> command_for(const VideoSettings& settings, int width, int height) {
    std::vector<std::string> words = {find_ffmpeg(), "-y", "-xerror"};
    const auto option = [&](const char* name, const std::string& value) { words.insert(words.end(), {name, value}); };
    option("-loglevel", "level+error");
    option("-f", "rawvideo");
    option("-pixel_format", "rgb24");
    option("-video_size", fmt::format("{}x{}", width, height));
    option("-framerate", fmt::format("{}", settings.fps));
    option("-i", "pipe:0");
    option("-vf", filters);
    option("-colorspace", "bt709");
    option("-color_primaries", "bt709");
    option("-color_trc", "iec61966-2-1");
    option("-crf", "18");
    if (!has_boxes(container_of(settings.file))) option("-metadata", fmt::format("encoding_tool={}", video_mark));
    option("-f", container_of(settings.file));
    words.push_back(
        fmt::format("file:/dev/fd/{}", output_descriptor));  // so that it cannot recreate a file that we removed
    return words;
}

pid_t spawn(std::vector<std::string> words, int input, int log, int output) {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, output_descriptor);
    // In a process group of its own, it does not get the terminal's Ctrl-C. It ends when its input does.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t process = 0;
    const int failure = posix_spawn(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw make_error("cannot start {}: {}", words[0], std::strerror(failure));
    return process;
}

int status_of(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) continue;
    return status;
}

std::string read_log(int log) {
    std::string text(longest_log, '\0');
    text.resize(std::max<ssize_t>(0, pread(log, text.data(), text.size(), 0)));
    return text.erase(text.find_last_not_of('\n') + 1);
}

}  // namespace

const OutputType video_output{"a video", is_own_video};

void check(const VideoSettings& settings) {
    container_of(settings.file);
    if (!(settings.fps >= min_fps && settings.fps <= max_fps)) {
        throw input_error("a video has from {} to {} frames a second, not {}", min_fps, max_fps, settings.fps);
    }
    find_ffmpeg();
}

Video::Handle::~Handle() {
    if (number >= 0) close(number);
}

Video::Video(const VideoSettings& settings, int width, int height) : file_(settings.file) {
    writing(file_, [this] { output_.emplace(link_target(file_)); });
    // Unlike a pipe, a socket can report that its reader has died without raising SIGPIPE.
    int ends[2] = {};
    log_.number = memfd_create("ffmpeg's log", MFD_CLOEXEC);
    if (log_.number < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw make_error("cannot start ffmpeg: {}", std::strerror(errno));
    }
    Handle theirs;
    theirs.number = ends[0];
    frames_.number = ends[1];
    process_ = spawn(command_for(settings, width, height), theirs.number, log_.number, output_->descriptor().number());
}

Video::~Video() {
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    status_of(process_);
}

void Video::append(const Pixels& frame) {
    for (std::size_t done = 0; done < frame.bytes.size();) {
        const ssize_t sent = send(frames_.number, &frame.bytes[done], frame.bytes.size() - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) wait(false);
        if (sent > 0) done += sent;
    }
}

void Video::finish() {
    wait(true);
    writing(file_, [this] {
        if (has_boxes(container_of(file_))) output_.value().descriptor().append(marking_box());
        output_.value().publish();
    });
}

void Video::wait(bool had_every_frame) {
    shutdown(frames_.number, SHUT_WR);
    const int status = status_of(std::exchange(process_, 0));
    // Older ffmpegs log a failure of their last writes, and still end with status 0.
    const std::string log = read_log(log_.number);
    if (status == 0 && had_every_frame && log.find("[error]") == log.npos && log.find("[fatal]") == log.npos) return;
    const std::string ending = WIFSIGNALED(status) ? fmt::format("was killed by signal {}", WTERMSIG(status))
                               : status != 0       ? fmt::format("stopped with status {}", WEXITSTATUS(status))
                                                   : "failed";
    throw make_error("cannot write {}: ffmpeg {}{}{}", file_.string(), ending, log.empty() ? "" : ": ", log);
}

}  // namespace trine::engine
