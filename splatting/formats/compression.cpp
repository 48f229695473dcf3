#include "splatting/formats/compression.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <memory>

namespace trine::splatting {
namespace {

constexpr std::size_t piece_size = 1 << 16;
constexpr int gzip_window = MAX_WBITS + 16;  // the 16 asks for gzip's header and checksum

enum class Ending { whole, cut_short, damaged, stopped };

/// Takes the next piece, and says whether to go on.
using Taker = std::function<bool(ByteView)>;

/// zlib counts in 32 bits, so it is fed a piece at a time.
void feed(z_stream& stream, ByteView& bytes) {
    stream.next_in = bytes.data();
    stream.avail_in = uInt(std::min(bytes.size(), piece_size));
    bytes = bytes.subspan(stream.avail_in);
}

Ending run_gzip(ByteView packed, const Taker& take) {
    z_stream stream{};
    if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
    Bytes piece(piece_size);
    int status = Z_OK;
    while (status == Z_OK) {
        if (stream.avail_in == 0) feed(stream, packed);
        stream.next_out = piece.data();
        stream.avail_out = piece_size;
        status = inflate(&stream, Z_NO_FLUSH);
        if (!take({piece.data(), stream.next_out})) return Ending::stopped;
    }
    return status == Z_STREAM_END ? Ending::whole : status == Z_BUF_ERROR ? Ending::cut_short : Ending::damaged;
}

Ending run_zstd(ByteView packed, const Taker& take) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    Bytes piece(piece_size);
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    while (true) {
        ZSTD_outBuffer out{piece.data(), piece.size(), 0};
        const std::size_t wanted = ZSTD_decompressStream(context.get(), &out, &in);
        if (ZSTD_isError(wanted) != 0) return Ending::damaged;
        if (!take({piece.data(), out.pos})) return Ending::stopped;
        if (in.pos == in.size && wanted == 0) return Ending::whole;
        if (in.pos == in.size && out.pos < out.size) return Ending::cut_short;
    }
}

}  // namespace

bool is_gzip(ByteView bytes) { return as_text(bytes).starts_with("\x1F\x8B"); }

Bytes gunzip_opening(ByteView packed, std::size_t size) {
    Bytes opening;
    run_gzip(packed, [&](ByteView piece) {
        opening.insert(opening.end(), piece.begin(), piece.end());
        return opening.size() < size;
    });
    opening.resize(std::min(size, opening.size()));
    return opening;
}

Bytes unpack(Codec codec, ByteView packed, std::size_t least, std::size_t most, std::string_view promise) {
    const auto run = [&](const Sink& sink) {
        std::size_t size = 0;
        const Ending ending = (codec == Codec::gzip ? run_gzip : run_zstd)(packed, [&](ByteView piece) {
            size += piece.size();
            if (size <= most) sink(piece);
            return size <= most;
        });
        if (ending == Ending::damaged) throw input_error("{}, but the compressed data is damaged", promise);
        if (ending == Ending::stopped) throw input_error("{}, but the data unpacks to more than that", promise);
        if (size < least) throw input_error("{}, but the data ends after {} of {} bytes", promise, size, least);
        if (ending == Ending::cut_short) throw input_error("{}, but the compressed data is cut short", promise);
    };
    // Real scenes shrink to a half or a third. A stream that claims far more may be a decompression bomb, so its size
    // is checked in a dry run before memory is allocated.
    constexpr std::size_t trusted_ratio = 8;
    if (most > trusted_ratio * packed.size()) run([](ByteView) {});
    Bytes bytes;
    bytes.reserve(least);
    run([&](ByteView piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
    return bytes;
}

void gzip(const Sink& sink, const std::function<void(const Sink&)>& write) {
    // Quantised splats have almost no repeated strings, so zlib looks only for runs, which is faster.
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL, Z_RLE) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);
    Bytes piece(piece_size);
    const auto drain = [&](int flush) {
        do {
            stream.next_out = piece.data();
            stream.avail_out = piece_size;
            deflate(&stream, flush);
            sink({piece.data(), stream.next_out});
        } while (stream.avail_out == 0);
    };
    write([&](ByteView bytes) {
        while (!bytes.empty()) {
            feed(stream, bytes);
            drain(Z_NO_FLUSH);
        }
    });
    drain(Z_FINISH);
}

}  // namespace trine::splatting
