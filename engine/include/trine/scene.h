// Cameras in simulated worlds, which see the model's geoms among Gaussian splats. docs/cameras.md describes them.
#pragma once

#include <variant>

#include "trine/camera.h"
#include "trine/worlds.h"

namespace trine {

/// One of the model's own. What is left at 0 is as in the model; if that gives no size, it is 640 by 480.
struct ModelCamera {
    std::string name;
    int width = 0, height = 0;
    float near = 0;
    /// If its sensor has another shape than the picture: whether to crop it, as MuJoCo Warp does, or to stretch it.
    bool crops = false;
};

struct BodyCamera {
    Camera camera;  ///< posed in the body's frame
    std::string body = "world";
    bool turns = true;  ///< or else it goes where the body goes, and keeps the world's axes
};

/// How a set of splats looks in each world. Each list repeats over the worlds, so one value serves them all.
struct SplatLooks {
    std::vector<bool> visible{true};
    std::vector<Eigen::Vector3f> tint{Eigen::Vector3f::Ones()};  ///< factors of the displayed red, green and blue
    std::vector<float> exposure{0};                              ///< stops
};

struct BodySplats {
    Splats splats;
    Placement placement;  ///< in the body's frame
    std::string body = "world";
    std::string name;
    SplatLooks looks;
};

struct Look {
    std::vector<int> groups{0, 1, 2};  ///< of the geoms that are drawn
    std::vector<std::string> hidden;   ///< geoms that are not
    bool shadows = true, reflections = true;
    int samples = 1;                            ///< rays for a pixel's colour, from 1 to 64
    std::optional<Eigen::Vector3f> background;  ///< in place of the model's sky
    bool textures = true;
    bool normals = false;  ///< colour surfaces by their normals, and draw the colliders in place of the splats
};

/// What is drawn beside the model, and what looks at it.
struct Scenery {
    std::vector<std::variant<ModelCamera, BodyCamera>> cameras;  ///< if there are none, all of the model's
    std::vector<BodySplats> splats;
    Look look;
};

struct Scene {
    Model model;
    std::string keyframe;  ///< to start from, if it is not empty
    Scenery scenery;
    std::filesystem::path model_file;
    std::vector<std::string> notes;  ///< what its splat files hold and Trine drops or approximates
};

/// Reads a .toml scene, and the files that it names. Throws InputError, with the line and the key. The model gets a
/// geom for each set of splats that collides, which is made on that device.
TRINE_API Scene load_scene(const std::filesystem::path& file, const DeviceChoice& device = {});

/// One camera's images, each [world, height, width] from the top row.
struct DeviceImages {
    const std::uint8_t* rgba;  ///< four bytes to a pixel: the colour as displayed, and how much of it is not sky
    const float* depth;        ///< along the camera's z, or 0 where there is nothing
    const std::int32_t* segmentation;  ///< the geom's id, or the number of geoms plus that of a set of splats, or -1
};

/// Its work joins the worlds' own queue, so their `run_after` and `run_before` serve it too, and one thread at a time
/// may use either. It keeps the worlds' memory for as long as it lasts.
class TRINE_API Cameras {
public:
    /// Copies the scenery to the device, once for all worlds. Throws InputError if it has no camera.
    explicit Cameras(Worlds& worlds, const Scenery& scenery = {});
    Cameras(Cameras&& other) noexcept;
    Cameras& operator=(Cameras&& other) noexcept;
    ~Cameras();

    [[nodiscard]] int count() const;
    /// Its name, size and intrinsics, with its pose on its body.
    [[nodiscard]] const Camera& camera(int index) const;

    /// Changes a set of splats' looks, as for a new episode.
    void set_looks(int set, const SplatLooks& looks);

    /// Queues every camera's images of every world's present state. It allocates and waits as Renderer::render does,
    /// and also the first time after a model field has been changed that it had not yet seen changed.
    void render();
    void finish();

    void read_rgba(int camera, std::span<std::uint8_t> values);
    void read_depth(int camera, std::span<float> values);
    void read_segmentation(int camera, std::span<std::int32_t> values);
    /// The same images as MuJoCo Warp gives them, each [world, height, width, n]: 3 colours from 0 to 1; the depth over
    /// `scale`, but at most 1; and the geom's id and mjOBJ_GEOM, or -1 twice.
    void get_rgb(int camera, std::span<float> values, Location location = Location::host);
    void get_depth(int camera, float scale, std::span<float> values, Location location = Location::host);
    void get_segmentation(int camera, std::span<std::int32_t> values, Location location = Location::host);
    /// Where they live, for as long as the cameras do. Throws InputError under Vulkan.
    [[nodiscard]] DeviceImages device_data(int camera);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine
