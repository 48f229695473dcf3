// A trainer's cfg_args: the text that Python prints of a Namespace. It is only split up, and never evaluated.
#pragma once

#include <map>
#include <string>

namespace trine::splatting {

class TrainerSettings {
public:
    /// Throws InputError.
    explicit TrainerSettings(std::string_view text);

    /// As Python would take True, False, None or a number. Throws InputError for anything else.
    [[nodiscard]] bool is_set(const std::string& name, bool otherwise = false) const;

private:
    std::map<std::string, std::string> values_;
};

}  // namespace trine::splatting
