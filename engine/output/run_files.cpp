#include "engine/output/run_files.h"

#include <algorithm>

namespace trine::engine {

namespace fs = std::filesystem;

fs::path NumberedFiles::name(std::uint64_t number) const { return fmt::format("{}{:0{}}.h5", prefix, number, digits); }

std::optional<std::uint64_t> NumberedFiles::number_of(const fs::path& file) const {
    const std::string text = file.filename();
    const std::uint64_t number = std::strtoull(text.c_str() + (text.find('_') + 1), nullptr, 10);
    return text == name(number).filename() ? std::optional(number) : std::nullopt;
}

bool NumberedFiles::contains(const fs::path& file) const {
    return file.parent_path() == fs::path(prefix).parent_path() && number_of(file);
}

std::vector<std::uint64_t> NumberedFiles::numbers_in(const fs::path& run) const {
    std::vector<std::uint64_t> numbers;
    for (const fs::path& file : fs::directory_iterator((run / prefix).parent_path())) {
        if (const auto number = number_of(file)) numbers.push_back(*number);
    }
    std::ranges::sort(numbers);
    return numbers;
}

std::optional<std::uint64_t> checkpoint_step(const fs::path& name) {
    const std::string text = name.filename(), prefix = text.substr(0, text.find('_') + 1);
    if (name.parent_path() != checkpoint_folder || prefix.empty()) return {};
    return NumberedFiles{prefix.c_str(), checkpoint_digits}.number_of(name);
}

bool is_run(const fs::path& folder, const RunFormat& format) {
    std::error_code ignored;
    return fs::exists(folder / format.manifest, ignored);
}

bool is_file_of_run(const fs::path& name, const RunFormat& format) {
    const bool is_checkpoint = checkpoint_step(name) && name.filename().string().starts_with("step_");
    return name == format.manifest || name == format.summary || is_checkpoint || format.is_data(name) ||
           std::ranges::any_of(format.input_copies, [&](const char* copy) { return name == copy; });
}

std::vector<fs::path> files_of_run(const fs::path& folder, const RunFormat& format) {
    std::vector<fs::path> names;
    for (const fs::path part : {"", metadata_folder, checkpoint_folder}) {
        if (!fs::is_directory(folder / part)) continue;
        for (const fs::path& file : fs::directory_iterator(folder / part)) {
            if (is_file_of_run(part / file.filename(), format)) names.push_back(part / file.filename());
        }
    }
    std::ranges::sort(names);
    return names;
}

}  // namespace trine::engine
