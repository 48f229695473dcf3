// The part of XLA's foreign function interface that Trine uses. It is a stable C ABI, declared here so that building
// Trine needs no jaxlib. Every struct begins with its size and a list of extensions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace trine::python::xla {

inline constexpr int api_major = 0, api_minor = 1;
inline constexpr int metadata_extension = 1, execute_stage = 3, internal_error = 13;

struct Extension {
    std::size_t size;
    int type;
    Extension* next;
};

struct Version {
    std::size_t size = sizeof(Version);
    Extension* extensions = nullptr;
    int major = api_major, minor = api_minor;
};

/// XLA first calls a handler with this extension, to ask what the handler needs.
struct MetadataExtension {
    struct Metadata {
        std::size_t size;
        Version version;
        std::uint32_t traits;
    };
    Extension base;
    Metadata* metadata;
};

struct Buffer {
    std::size_t size;
    Extension* extensions;
    int type;
    void* data;
    std::int64_t rank;
    const std::int64_t* shape;
};

struct Buffers {
    std::size_t size;
    Extension* extensions;
    std::int64_t count;
    const int* kinds;
    Buffer** buffers;
};

struct Scalar {
    int type;
    const void* value;
};

/// Sorted by name.
struct Attributes {
    std::size_t size;
    Extension* extensions;
    std::int64_t count;
    const int* kinds;
    const void* names;
    Scalar** scalars;
};

struct Error;
struct Context;

struct CreateError {
    std::size_t size = sizeof(CreateError);
    Extension* extensions = nullptr;
    const char* message;
    int code = internal_error;
};

/// Asks the context for one value.
template <class T>
struct Get {
    std::size_t size = sizeof(Get);
    Extension* extensions = nullptr;
    Context* context;
    T value{};
};

struct Api {
    std::size_t size;
    Extension* extensions;
    Version version;
    const void* internal;
    Error* (*create_error)(CreateError*);
    void* unused_before_stream[3];
    Error* (*get_stream)(Get<void*>*);
    void* unused_before_device[12];
    Error* (*get_device_ordinal)(Get<std::int32_t>*);
};

struct CallFrame {
    std::size_t size;
    Extension* extensions;
    const Api* api;
    Context* context;
    int stage;
    Buffers operands, results;
    Attributes attributes;
};

}  // namespace trine::python::xla
