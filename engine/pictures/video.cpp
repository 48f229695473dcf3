#include "engine/pictures/video.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <sstream>

#include "foundation/atomic_files.h"
#include "foundation/error.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr double min_fps = 0.01, max_fps = 1000;
constexpr std::size_t longest_log = 1000;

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

std::vector<std::string> command_for(const VideoSettings& settings, int width, int height, const fs::path& output) {
    std::vector<std::string> words = {find_ffmpeg(), "-y"};
    const auto option = [&](const char* name, const std::string& value) { words.insert(words.end(), {name, value}); };
    option("-loglevel", "error");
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
    option("-f", container_of(settings.file));
    words.push_back("file:" + output.string());  // or a colon in it would name a protocol
    return words;
}

pid_t spawn(std::vector<std::string> words, int input, int log) {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t process = 0;
    const int failure = posix_spawn(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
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

void check(const VideoSettings& settings) {
    container_of(settings.file);
    if (!(settings.fps >= min_fps && settings.fps <= max_fps)) {
        throw input_error("a video has from {} to {} frames a second, not {}", min_fps, max_fps, settings.fps);
    }
    std::error_code ignored;
    if (fs::is_directory(settings.file, ignored)) throw input_error("{} is a folder", settings.file.string());
    find_ffmpeg();
}

Video::Handle::~Handle() {
    if (number >= 0) close(number);
}

Video::Video(const VideoSettings& settings, int width, int height)
    : file_(settings.file),
      temporary_(file_.parent_path() / fmt::format(".{}.{}.encoding", file_.filename().string(), getpid())) {
    // Unlike a pipe, a socket can report that its reader has died without raising SIGPIPE.
    int ends[2] = {};
    log_.number = memfd_create("ffmpeg's log", MFD_CLOEXEC);
    if (log_.number < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw make_error("cannot start ffmpeg: {}", std::strerror(errno));
    }
    Handle theirs;
    theirs.number = ends[0];
    frames_.number = ends[1];
    process_ = spawn(command_for(settings, width, height, temporary_), theirs.number, log_.number);
}

Video::~Video() {
    if (process_ != 0) {
        kill(process_, SIGKILL);
        status_of(process_);
    }
    std::error_code ignored;
    fs::remove(temporary_, ignored);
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
    publish(file_, [&](const fs::path& unpublished) { fs::rename(temporary_, unpublished); });
}

void Video::wait(bool had_every_frame) {
    shutdown(frames_.number, SHUT_WR);
    const int status = status_of(std::exchange(process_, 0));
    if (status == 0 && had_every_frame) return;
    const std::string ending = WIFSIGNALED(status) ? fmt::format("was killed by signal {}", WTERMSIG(status))
                                                   : fmt::format("stopped with status {}", WEXITSTATUS(status));
    const std::string log = read_log(log_.number);
    throw make_error("cannot write {}: ffmpeg {}{}{}", file_.string(), ending, log.empty() ? "" : ": ", log);
}

}  // namespace trine::engine
