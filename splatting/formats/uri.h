// The two encodings within glTF's URIs.
#pragma once

#include <string>

#include "splatting/formats/bytes.h"

namespace trine::splatting {

/// Throws InputError for a character outside the alphabet.
Bytes decode_base64(std::string_view text);

/// Sends to `sink`, as padded base64, what `write` sends to the sink that it is given.
void encode_base64(const Sink& sink, const std::function<void(const Sink&)>& write);

/// "my%20scene.bin" is "my scene.bin".
std::string decode_percents(std::string_view uri);

}  // namespace trine::splatting
