// Every reader, on files that are cut short, corrupted, or that promise too much.
#include <random>

#include "splatting/checks.h"
#include "tests/splatting/samples.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ContainsRegex, ::testing::HasSubstr;

/// A file to damage, and how it is wrapped afterwards.
struct Sample {
    std::string name, contents;
    std::string (*wrap)(const std::string&) = [](const std::string& bytes) { return bytes; };
};

bool meets_invariants(const Splats& splats) {
    splatting::check(splats);
    for (std::size_t i = 0; i < splats.size(); ++i) {
        const bool is_valid = splats.means[i].allFinite() && splats.scales[i].allFinite() &&
                              splats.scales[i].minCoeff() >= 0 && std::abs(splats.rotations[i].norm() - 1) < 1e-5f &&
                              splats.opacities[i] >= 0 && splats.opacities[i] <= 1;
        if (!is_valid) return false;
    }
    return std::ranges::all_of(splats.harmonics, [](const Eigen::Vector3f& k) { return k.allFinite(); });
}

/// The most address space that this process has ever held, in bytes.
double peak_memory() {
    const std::string status = contents_of("/proc/self/status"), key = "VmPeak:";
    return 1024 * std::stod(status.substr(status.find(key) + key.size()));
}

class Damage : public testing::Test {
protected:
    void SetUp() override { memory_before_ = peak_memory(); }
    void TearDown() override { EXPECT_LT(peak_memory() - memory_before_, 300e6); }

    std::string saved(const std::string& name) {
        save_splats(random_splats(20, 1, 0.1f), folder.path / name, {.overwrite = true});
        return contents_of(folder.path / name);
    }

    std::vector<Sample> own_samples() {
        std::vector<Sample> samples{{"text.ply", text_ply()}, {"inner.spz", spz_version_1(), gzipped}};
        for (const char* name : {"a.ply", "a.compressed.ply", "a.splat", "a.spz", "a.glb", "a.gltf"}) {
            samples.push_back({name, saved(name)});
        }
        for (const auto& [name, contents] : sog_version_1()) {
            folder.write(name, contents);
            samples.push_back({name, contents});
        }
        return samples;
    }

    static std::vector<Sample> fixtures() {
        std::vector<Sample> samples;
        for (const fs::path& path : fs::directory_iterator(fixture_folder)) {
            samples.push_back({path.filename(), contents_of(path)});
        }
        return samples;
    }

    /// Nothing if it is refused, which must be by an InputError that names the file.
    std::optional<SplatFile> load(const Sample& sample, const std::string& contents) {
        const fs::path written = folder.write(sample.name, sample.wrap(contents));
        const fs::path path = written.extension() == ".webp" ? folder.path : written;
        try {
            return load_splats(path);
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), HasSubstr(path.string() + ": "));
            return std::nullopt;
        }
    }

    void cut_short(const Sample& sample) {
        constexpr std::size_t near_an_end = 80, cuts_between = 100, splat_size = 32;
        const SplatFile whole = load(sample, sample.contents).value();
        const std::size_t size = sample.contents.size(), stride = size / cuts_between | 1;
        for (std::size_t kept = 0; kept < size; ++kept) {
            if (kept > near_an_end && size - kept > near_an_end && kept % stride != 0) continue;
            const std::optional<SplatFile> file = load(sample, sample.contents.substr(0, kept));
            if (!file) continue;
            // Only a .splat has no count, and only a text's last number has no length.
            if (whole.format == "splat") {
                EXPECT_EQ(file->splats.size() * splat_size, kept);
            } else {
                EXPECT_EQ(sample.contents.find(' ', kept), std::string::npos) << sample.name << " cut to " << kept;
                EXPECT_TRUE(file->splats.means == whole.splats.means) << sample.name << " cut to " << kept;
            }
        }
        load(sample, sample.contents);
    }

    // Headers and directories are at the ends, so most changes fall there.
    void corrupt(const Sample& sample, int trials) {
        std::mt19937 random(1);
        const std::size_t size = sample.contents.size();
        const std::array<std::size_t, 4> reaches{64, 1024, 8192, size};
        for (int trial = 0; trial < trials; ++trial) {
            std::string contents = sample.contents;
            for (std::size_t changes = 1 + random() % 3; changes > 0; --changes) {
                const std::size_t reach = std::min(size, reaches[random() % reaches.size()]), offset = random() % reach;
                const std::array<char, 4> bytes{char(random()), char('0' + random() % 10), '\0', '\xFF'};
                contents[random() % 4 == 0 ? size - 1 - offset : offset] = bytes[random() % bytes.size()];
            }
            const std::optional<SplatFile> file = load(sample, contents);
            EXPECT_TRUE(!file || meets_invariants(file->splats)) << sample.name << ", trial " << trial;
        }
        EXPECT_TRUE(load(sample, sample.contents));
    }

    static inline const fs::path fixture_folder = outside_data("splatting/formats");
    SplatFolder folder;

private:
    double memory_before_ = 0;
};

TEST_F(Damage, ACutFileIsRefused) {
    for (const Sample& sample : own_samples()) cut_short(sample);
}

TEST_F(Damage, ACutFixtureIsRefused) {
    REQUIRE_FILE(fixture_folder);
    for (const Sample& sample : fixtures()) cut_short(sample);
}

TEST_F(Damage, ACorruptedFileIsRefusedOrGivesValidSplats) {
    for (const Sample& sample : own_samples()) corrupt(sample, 400);
}

TEST_F(Damage, ACorruptedFixtureIsRefusedOrGivesValidSplats) {
    REQUIRE_FILE(fixture_folder);
    for (const Sample& sample : fixtures()) corrupt(sample, 60);
}

constexpr std::uint32_t too_many = 50'000'000;

std::string with_count_at(std::string bytes, std::size_t offset) {
    return bytes.replace(offset, sizeof(too_many), packed<std::uint32_t>({too_many}));
}

TEST_F(Damage, APromiseOfTooMuchIsRefusedBeforeAllocating) {
    const auto refused = ContainsRegex("promises 50000000 splats.*, but ");
    const std::string count = std::to_string(too_many);
    EXPECT_THAT(folder.refusal("b.ply", replaced(saved("a.ply"), "vertex 20", "vertex " + count)),
                HasSubstr("the header promises 50000000 splats, but the data ends after 20"));
    EXPECT_THAT(folder.refusal("b.ply", replaced(text_ply(), "vertex 2", "vertex " + count)), refused);
    EXPECT_THAT(folder.refusal("b.ply", replaced(saved("a.compressed.ply"), "vertex 20", "vertex " + count)), refused);
    EXPECT_THAT(folder.refusal("b.spz", gzipped(with_count_at(spz_version_1(), 8))), refused);
    EXPECT_THAT(folder.refusal("b.gltf", replaced(saved("a.gltf"), R"("count": 20)", R"("count": )" + count)), refused);
    for (const auto& [name, contents] : sog_version_1()) folder.write(name, contents);
    EXPECT_THAT(folder.refusal("meta.json", replaced(sog_version_1()["meta.json"], "[2,", "[" + count + ",")), refused);

    REQUIRE_FILE(fixture_folder);
    constexpr std::size_t first_section = 4096;
    const std::string ksplat = contents_of(fixture_folder / "small.level1.ksplat");
    EXPECT_THAT(folder.refusal("b.ksplat", with_count_at(ksplat, 16)), refused);
    EXPECT_THAT(folder.refusal("b.ksplat", with_count_at(with_count_at(ksplat, first_section), first_section + 4)),
                refused);
    EXPECT_THAT(folder.refusal("b.spz", with_count_at(contents_of(fixture_folder / "small.v4.spz"), 8)), refused);
}

}  // namespace
}  // namespace trine::test
