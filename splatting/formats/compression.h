// gzip and zstd streams, whose claims of their own size are not trusted.
#pragma once

#include "splatting/formats/bytes.h"

namespace trine::splatting {

enum class Codec { gzip, zstd };

bool is_gzip(ByteView bytes);

/// Up to `size` bytes of what a gzip stream holds: fewer if it is damaged or cut short, or is no gzip stream.
Bytes gunzip_opening(ByteView packed, std::size_t size);

/// Throws InputError, which begins with `promise`, unless the stream is whole and holds from `least` to `most` bytes.
Bytes unpack(Codec codec, ByteView packed, std::size_t least, std::size_t most, std::string_view promise);

/// Sends to `sink`, as one gzip stream, what `write` sends to the sink that it is given.
void gzip(const Sink& sink, const std::function<void(const Sink&)>& write);

}  // namespace trine::splatting
