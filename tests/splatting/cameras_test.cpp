// Camera files, written here from each format's own conventions.
#include <gmock/gmock.h>

#include <fmt/format.h>
#include <png.h>
#include <turbojpeg.h>

#include <fstream>

#include "trine/camera.h"

namespace trine {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// One camera at (1, 2, 3) that looks along +x, with +z up: right is -y and down is -z.
constexpr const char* inria = R"([{"id": 0, "img_name": "a b.jpg", "width": 640, "height": 480, "fx": 500, "fy": 510,
    "cx": 300, "cy": 250, "position": [1, 2, 3], "rotation": [[0, 0, 1], [-1, 0, 0], [0, -1, 0]]}])";
constexpr const char* opengl_pose = R"("transform_matrix": [[0, 0, -1, 1], [-1, 0, 0, 2], [0, 1, 0, 3], [0, 0, 0, 1]])";
constexpr const char* colmap_lens = "# a comment\n7 PINHOLE 640 480 500 510 300 250\n";
constexpr const char* colmap_image = "4 0.5 0.5 -0.5 0.5 2 3 -1 7 a b.jpg\n10.5 20 -1 30 40.5 12\n";

void expect_the_camera(const Camera& camera) {
    EXPECT_EQ(camera.name, "a b.jpg");
    EXPECT_THAT((std::array{camera.width, camera.height}), ElementsAre(640, 480));
    EXPECT_THAT((std::array{camera.fx, camera.fy, camera.cx, camera.cy}), ElementsAre(500, 510, 300, 250));
    EXPECT_EQ(camera.position, Eigen::Vector3f(1, 2, 3));
    EXPECT_EQ(camera.rotation, Eigen::Matrix3f({{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}));
}

std::string packed(const auto&... values) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    return bytes;
}

std::string binary_lens(int model = 1) {
    return packed(std::uint64_t{1}, 7, model, std::uint64_t{640}, std::uint64_t{480}, 500.0, 510.0, 300.0, 250.0);
}

std::string binary_image(std::uint64_t images = 1, std::uint64_t points = 1) {
    return packed(images, 4, 0.5, 0.5, -0.5, 0.5, 2.0, 3.0, -1.0, 7, "a b.jpg", points, 10.5, 20.0, std::int64_t{-1});
}

class CameraFiles : public testing::Test {
protected:
    ~CameraFiles() override { fs::remove_all(folder); }

    fs::path write(const std::string& name, const std::string& bytes) {
        fs::create_directories((folder / name).parent_path());
        std::ofstream(folder / name, std::ios::binary) << bytes;
        return folder / name;
    }

    fs::path write_transforms(const std::string& shared, const std::string& own = R"("file_path": "./train/r_0")") {
        return write("transforms.json", fmt::format(R"({{{}, "frames": [{{{}, {}}}]}})", shared, own, opengl_pose));
    }

    fs::path write_colmap(const std::string& lenses, const std::string& images, const std::string& ending = ".txt") {
        write("cameras" + ending, lenses);
        return write("images" + ending, images);
    }

    static std::string refusal(const fs::path& path, const CameraFileOptions& options = {}) {
        try {
            load_cameras(path, options);
        } catch (const InputError& error) {
            return error.what();
        }
        return "it was accepted";
    }

    fs::path folder = fs::path(testing::TempDir()) / fmt::format("trine-cameras-{}", getpid());
};

TEST_F(CameraFiles, EveryFormatGivesTheSameCamera) {
    const std::array paths = {
        write("cameras.json", inria),
        write_transforms(R"("w": 640.0, "h": 480, "fl_x": 1, "fl_y": 510, "cx": 300, "cy": 250, "k1": 0)",
                         R"("file_path": "images/a b.jpg", "fl_x": 500)"),
        write_colmap(colmap_lens, colmap_image), write_colmap(binary_lens(), binary_image(), ".bin")};
    for (const fs::path& path : paths) {
        const CameraFile file = load_cameras(path);
        SCOPED_TRACE(file.format);
        ASSERT_EQ(file.cameras.size(), 1);
        expect_the_camera(file.cameras[0]);
        EXPECT_THAT(file.notes, IsEmpty());
    }
}

TEST_F(CameraFiles, AColmapModelIsFoundFromItsDatasetItsFolderOrAnyOfItsFiles) {
    write("sparse/0/cameras.bin", binary_lens());
    write("sparse/0/images.bin", binary_image());
    for (const char* path : {"", "sparse/0", "sparse/0/cameras.bin", "sparse/0/points3D.bin"}) {
        expect_the_camera(load_cameras(folder / path).cameras.at(0));
    }
}

TEST_F(CameraFiles, ColmapImagesComeByNameWithOrWithoutTheirLinesOfPoints) {
    const char* images = "1 1 0 0 0 0 0 0 7 c\r\n\r\n2 1 0 0 0 0 0 0 7 12\r\n3 1 0 0 0 0 0 0 7 b b b\r\n1 2 3\r\n";
    std::vector<std::string> names;
    for (const Camera& camera : load_cameras(write_colmap(colmap_lens, images)).cameras) names.push_back(camera.name);
    EXPECT_THAT(names, ElementsAre("12", "b b b", "c"));
}

TEST_F(CameraFiles, DistortionIsReadInOpenCvsOrder) {
    const auto colmap = [&](const char* lens) { return write_colmap(fmt::format("7 {}\n", lens), colmap_image); };
    const auto json = [&](const char* lens) {
        return write_transforms(fmt::format(R"("w": 4, "h": 4, "fl_x": 4, {})", lens));
    };
    const auto expect = [](const fs::path& path, std::array<float, 8> distortion, bool fisheye = false) {
        const CameraFile file = load_cameras(path);
        EXPECT_EQ(file.cameras.at(0).distortion, distortion);
        EXPECT_EQ(file.cameras.at(0).fisheye, fisheye);
        EXPECT_THAT(file.notes, IsEmpty());
    };
    expect(colmap("SIMPLE_RADIAL 640 480 500 300 250 1"), {1});
    expect(colmap("RADIAL 640 480 500 300 250 1 2"), {1, 2});
    expect(colmap("OPENCV 640 480 500 510 300 250 1 2 3 4"), {1, 2, 3, 4});
    expect(colmap("FULL_OPENCV 640 480 500 510 300 250 1 2 3 4 5 6 7 8"), {1, 2, 3, 4, 5, 6, 7, 8});
    expect(colmap("OPENCV_FISHEYE 640 480 500 510 300 250 1 2 3 4"), {1, 2, 3, 4}, true);
    expect(colmap("RADIAL_FISHEYE 640 480 500 300 250 1 2"), {1, 2}, true);
    expect(json(R"("k1": 1, "k2": 2, "k3": 3, "p1": 4, "p2": 5)"), {1, 2, 4, 5, 3});
    expect(json(R"("distortion_params": [1, 2, 3, 0, 4, 5])"), {1, 2, 4, 5, 3});
    expect(json(R"("camera_model": "OPENCV_FISHEYE", "k1": 1, "k2": 2, "k3": 3, "k4": 4)"), {1, 2, 3, 4}, true);
    expect(json(R"("is_fisheye": true, "k1": 1)"), {1}, true);
}

TEST_F(CameraFiles, OtherLensesAreNotedAndPanoramasAreRefused) {
    const auto with = [&](const char* lens) { return write_colmap(fmt::format("7 {}\n", lens), colmap_image); };
    EXPECT_THAT(load_cameras(with("FOV 640 480 500 510 300 250 0.9")).notes,
                ElementsAre(HasSubstr("distortion of FOV is ignored")));
    EXPECT_THAT(refusal(with("EQUIRECTANGULAR 640 480 640 480")),
                HasSubstr("line 1: the camera model EQUIRECTANGULAR"));
    EXPECT_THAT(refusal(write_colmap(binary_lens(17), binary_image(), ".bin")), HasSubstr("EQUIRECTANGULAR"));
    EXPECT_THAT(refusal(write_transforms(R"("camera_model": "ORTHOPHOTO")")), HasSubstr("model ORTHOPHOTO is not"));
}

TEST_F(CameraFiles, AnAppliedTransformIsNotedAndNotUndone) {
    const CameraFile file = load_cameras(write_transforms(
        R"("w": 4, "h": 4, "fl_x": 4, "applied_transform": [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]])"));
    EXPECT_EQ(file.cameras.at(0).position, Eigen::Vector3f(1, 2, 3));
    EXPECT_THAT(file.notes, ElementsAre(HasSubstr("applied_transform")));
}

TEST_F(CameraFiles, NerfstudiosDataparserTakesThePosesToTheTrainedFrame) {
    const fs::path path = write_transforms(
        R"("w": 4, "h": 4, "fl_x": 4, "applied_transform": [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]])");
    // In COLMAP's frame the camera is at (1, -3, 2) and looks along +x, with -y up. Now it turns about y.
    write("dataparser_transforms.json", R"({"transform": [[0, 0, 1, 4], [0, 1, 0, 5], [-1, 0, 0, 9]], "scale": 0.5})");
    const CameraFile file = load_cameras(path);
    EXPECT_EQ(file.cameras.at(0).position, Eigen::Vector3f(3, 1, 4));
    EXPECT_EQ(file.cameras.at(0).rotation, Eigen::Matrix3f({{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}));
    EXPECT_THAT(file.format, HasSubstr("with dataparser_transforms.json"));
    EXPECT_THAT(file.notes, IsEmpty());

    write("dataparser_transforms.json", R"({"scale": 0.5})");
    EXPECT_THAT(refusal(path), HasSubstr("dataparser_transforms.json: transform is missing"));
}

std::string black_png(png_uint_32 width, png_uint_32 height) {
    png_image image{.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_GRAY};
    const std::vector<std::uint8_t> pixels(PNG_IMAGE_SIZE(image));
    std::string file(pixels.size(), 0);
    png_alloc_size_t size = file.size();
    png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr);
    return file.substr(0, size);
}

std::string black_jpeg(int width, int height) {
    const std::vector<std::uint8_t> pixels(std::size_t(width) * height);
    const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
    std::vector<std::uint8_t> file(tjBufSize(width, height, TJSAMP_GRAY));
    std::uint8_t* start = file.data();
    unsigned long size = file.size();
    tjCompress2(encoder.get(), pixels.data(), width, 0, height, TJPF_GRAY, &start, &size, TJSAMP_GRAY, 90,
                TJFLAG_NOREALLOC | TJFLAG_PROGRESSIVE);
    return {start, start + size};
}

TEST_F(CameraFiles, SyntheticScenesTakeTheirSizeFromAPictureOrAnOption) {
    const fs::path path = write_transforms(R"("camera_angle_x": 1.5707963267948966)");
    const auto intrinsics = [&](const CameraFileOptions& options) {
        const Camera camera = load_cameras(path, options).cameras.at(0);
        return std::array{camera.fx, camera.fy, camera.cx, camera.cy};
    };
    EXPECT_THAT(refusal(path), HasSubstr("frame 0: w and h are missing"));
    EXPECT_THAT(intrinsics({.width = 100, .height = 60}), ElementsAre(50, 50, 50, 30));
    write("train/r_0.jpg", black_jpeg(512, 256));
    EXPECT_THAT(intrinsics({}), ElementsAre(256, 256, 256, 128));
    write("train/r_0.png", black_png(800, 600));
    EXPECT_THAT(intrinsics({}), ElementsAre(400, 400, 400, 300));
}

TEST_F(CameraFiles, ResizingKeepsTheView) {
    const fs::path path = write("cameras.json", inria);
    const Camera half = load_cameras(path, {.scale = 0.5f}).cameras.at(0);
    EXPECT_THAT((std::array{half.width, half.height}), ElementsAre(320, 240));
    EXPECT_THAT((std::array{half.fx, half.fy, half.cx, half.cy}), ElementsAre(250, 255, 150, 125));
    const Camera square = load_cameras(path, {.width = 320, .height = 320}).cameras.at(0);
    EXPECT_THAT((std::array{square.fx, square.fy, square.cx, square.cy}), ElementsAre(250, 255, 150, 165));

    const fs::path large = write_colmap("7 SIMPLE_PINHOLE 9504 6336 8000 4752 3168", colmap_image);
    EXPECT_THAT(refusal(large), HasSubstr("is 9504x6336, and a side can have 8192 pixels"));
    EXPECT_EQ(load_cameras(large, {.scale = 0.25f}).cameras.at(0).width, 2376);
    EXPECT_THAT(refusal(path, {.scale = 0}), HasSubstr("scale must be positive"));
}

TEST_F(CameraFiles, BadJsonIsToldWhereAndWhy) {
    const auto edited = [&](const std::string& from, const std::string& to) {
        std::string text = inria;
        return refusal(write("c.json", text.replace(text.find(from), from.size(), to)));
    };
    EXPECT_THAT(edited("\"fy\"", "\"f\""), HasSubstr("c.json: entry 0: fy is missing"));
    EXPECT_THAT(edited("500", "\"500\""), HasSubstr("fx must be a number, and is of type string"));
    EXPECT_THAT(edited("500", "-500"), HasSubstr("camera 'a b.jpg': fx and fy must be positive"));
    EXPECT_THAT(edited("640", "1e30"), HasSubstr("width must be a whole number"));
    EXPECT_THAT(edited("[1, 2, 3]", "[1, 2]"), HasSubstr("position must be a list of 3 numbers"));
    EXPECT_THAT(edited("[0, 0, 1]", "[0, 0, 2]"), HasSubstr("rotation's columns"));
    EXPECT_THAT(edited("}]", "}, 5]"), HasSubstr("entry 1: it must be an object"));
    EXPECT_THAT(edited("}]", "}"), HasSubstr("parse error at line 2"));
    EXPECT_THAT(refusal(write("c.json", "[]")), HasSubstr("there are no cameras"));
    EXPECT_THAT(refusal(write("c.json", "{}")), HasSubstr("must be a list of cameras"));
    EXPECT_THAT(refusal(folder / "none.json"), HasSubstr("none.json: No such file"));
    EXPECT_THAT(refusal(folder), HasSubstr("no COLMAP model"));
}

TEST_F(CameraFiles, BadColmapModelsAreToldWhereAndWhy) {
    const auto text = [&](const char* lenses, const char* images) { return refusal(write_colmap(lenses, images)); };
    EXPECT_THAT(text("\n7 PINHOLE 640 480 500 510 300", ""), HasSubstr("cameras.txt: line 2: cy is missing"));
    EXPECT_THAT(text("7 SIMPLE_PINHOLE 640 480 500 510 300 250", ""), HasSubstr("a field too many, '250'"));
    EXPECT_THAT(text(colmap_lens, "1 1 0 0 0 0,5 0 0 7 a"), HasSubstr("TX must be a number, and is '0,5'"));
    EXPECT_THAT(text(colmap_lens, "1 1 0 0 0 0 0 0 8 a"), HasSubstr("images.txt: line 1: the model has no camera 8"));
    EXPECT_THAT(text(colmap_lens, "1 0 0 0 0 0 0 0 7 a"), HasSubstr("quaternion is 0"));

    const auto binary = [&](const std::string& images) { return refusal(write_colmap(binary_lens(), images, ".bin")); };
    EXPECT_THAT(binary(binary_image(1ULL << 60)), HasSubstr("record 2 of 1152921504606846976: the file ends"));
    EXPECT_THAT(binary(binary_image(1, 1ULL << 62)), HasSubstr("the file ends in its 4611686018427387904 points"));
    for (std::size_t size = 0; size < binary_image().size(); ++size) {
        EXPECT_THAT(binary(binary_image().substr(0, size)), HasSubstr("the file ends")) << size;
    }
}

}  // namespace
}  // namespace trine
