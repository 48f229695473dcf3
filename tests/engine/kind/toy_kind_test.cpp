// A whole kind of run in one file: a running sum. This program links no other kind, so everything that is not defined
// here comes from the shared code.
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "apps/cli/program.h"
#include "engine/kind/commands.h"
#include "engine/kind/registry.h"
#include "engine/output/export.h"
#include "engine/output/output_folder.h"
#include "engine/output/provenance.h"
#include "engine/pictures/figure_sets.h"
#include "engine/run/run_loop.h"

namespace trine::test {
namespace {

namespace fs = std::filesystem;
using namespace engine;
using ::testing::Contains, ::testing::ElementsAre, ::testing::HasSubstr, ::testing::ThrowsMessage;

// Step i adds i * factor to the sum. Every fifth step is recorded in a file of its own.
constexpr int sum_interval = 5;
constexpr NumberedFiles sum_files{"sum_", 4};

const RunFormat sum_format{.name = "trine-sum-run",
                           .version = 2,
                           .manifest = "sum.json",
                           .summary = "done.json",
                           .is_data = [](const fs::path& name) { return sum_files.contains(name); }};

const FileType sum_deck{"a .toml file", "a sum (.toml)", "is a sum; add it", {Command::info, Command::run}};

class Sum final : public Simulation {
public:
    Sum(std::int64_t factor, int last_step) : factor_(factor), last_step_(last_step) {}

    Queue& queue() override { return *queue_; }
    [[nodiscard]] Schedule schedule() const override { return {last_step_, sum_interval}; }
    [[nodiscard]] std::int64_t step() const override { return step_; }
    void advance(int count) override {
        for (int i = 0; i < count; ++i) total += ++step_ * factor_;
    }
    void serialise(Archive& archive) override {
        archive.serialise("step", step_);
        archive.serialise("total", total);
    }

    [[nodiscard]] const RunFormat& format() const override { return sum_format; }
    Json manifest() override {
        Json settings = settings_of(queue_->device().info());
        settings["steps"] = last_step_;
        return {{"settings", settings}, {"inputs", {{"factor", factor_}}}};
    }
    std::unique_ptr<Recorder> make_recorder(OutputFolder& output) override;

    std::int64_t total = 0;

private:
    void restart() override { total = step_ = 0; }

    std::unique_ptr<Queue> queue_ = open_queue({.backend = Backend::cpu, .threads = 1});
    std::int64_t factor_, last_step_, step_ = 0;
};

class SumRecorder final : public Recorder {
public:
    SumRecorder(const Sum& sum, OutputFolder& output) : sum_(sum), output_(output) {}

    [[nodiscard]] SavedOutput saved_output(std::int64_t next_step) const override {
        SavedOutput saved;
        std::int64_t step = 0;
        for (; has(step); step += sum_interval) saved.files.push_back({sum_files.name(step), step, step});
        if (step < next_step) saved.missing = sum_files.name(step);
        return saved;
    }

    void record() override {
        if (sum_.step() % sum_interval != 0 || has(sum_.step())) return;
        output_.save(sum_files.name(sum_.step()),
                     [&](const hdf5::Object& file) { file.set_number("total", sum_.total); });
    }

    void finish(const std::optional<RunProgress>& /*progress*/) override {
        if (sum_.step() == sum_.schedule().last_step) output_.finish({{"total", sum_.total}});
    }

private:
    [[nodiscard]] bool has(std::int64_t step) const { return fs::exists(output_.folder() / sum_files.name(step)); }

    const Sum& sum_;
    OutputFolder& output_;
};

std::unique_ptr<Recorder> Sum::make_recorder(OutputFolder& output) {
    return std::make_unique<SumRecorder>(*this, output);
}

plots::Line read_sums(const fs::path& run) {
    plots::Line line;
    for (const std::uint64_t step : sum_files.numbers_in(run)) {
        line.x.push_back(double(step));
        line.y.push_back(hdf5::Object::open_file(run / sum_files.name(step)).attribute("total", 1)[0]);
    }
    return line;
}

class SumKind final : public Kind {
public:
    [[nodiscard]] std::vector<const FileType*> file_types() const override { return {&sum_deck}; }
    [[nodiscard]] const RunFormat* run_format() const override { return &sum_format; }
    [[nodiscard]] const FileType* recognise(const InputPath& input) const override {
        return input.has_any_key({"sum"}) ? &sum_deck : nullptr;
    }

    [[nodiscard]] RunSubcommand run_subcommand() const override { return {"add", "Add up numbers"}; }
    [[nodiscard]] CommandOptions options(Command command) const override {
        if (command != Command::run) return {};
        return {.subject = "a sum",
                .own = {{"--factor", "N", "Multiplies each term", Option::Type::integer, 1, 9}},
                .refused = {"--time"}};
    }

    [[nodiscard]] Json describe_file(const fs::path& /*file*/, const FileType& /*type*/,
                                     const std::vector<std::string>& /*assignments*/) const override {
        return {{"kind", "sum"}};
    }
    [[nodiscard]] Json describe_run(const fs::path& folder) const override {
        return {{"kind", "sum run"}, {"summary", StoredRun(folder, sum_format).read_summary().value_or(Json())}};
    }

    void run(const RunRequest& request, Ranks& /*ranks*/, Console& console) const override {
        Sum sum(request.arguments.get("--factor", 1), request.steps.value_or(10));
        run_simulation(sum, request.target, console);
    }

    void export_run(const fs::path& folder, const fs::path& file, Console& console) const override {
        const plots::Line sums = read_sums(folder);
        const auto write_csv = [&](const Descriptor& table) {
            table.append(fmt::format("{}", fmt::join(sums.y, ",")));
        };
        publish_export(StoredRun(folder, sum_format), true, file, {.csv = write_csv});
        report_export(file, counted(sums.y.size(), "sum"), console);
    }

    void render(const PictureSettings& settings, const Arguments& /*arguments*/, Console& console) const override {
        const plots::Line sums = read_sums(settings.subjects.front());
        const plots::Plot plot{
            .x = {"step", {}, plots::range_of(sums.x)}, .y = {"sum", {}, plots::range_of(sums.y)}, .lines = {sums}};
        const auto figure = [&] { return plots::Figure{.plots = {plot}}; };
        const FigureSets figures{{{settings.files, 320, 180, {{"sums", figure}}}}};
        figures.write(settings.files, console);
    }
};

/// Collects the messages, and interrupts a run once it has written a given file.
class TestConsole final : public Console {
public:
    void write_message(std::string_view line) override { lines.emplace_back(line); }
    void write_result(std::string_view line) override { lines.emplace_back(line); }
    bool stop_requested() override { return fs::exists(stop_at); }

    fs::path stop_at;
    std::vector<std::string> lines;
};

class ToyKind : public ::testing::Test {
protected:
    void SetUp() override {
        static const SumKind kind;
        if (kinds().empty()) register_kind(kind);
        fs::create_directories(scratch);
        std::ofstream(deck) << "[sum]\n";
    }
    void TearDown() override { fs::remove_all(scratch); }

    /// Starts or resumes a run, and returns its messages.
    std::vector<std::string> add(int steps, std::optional<int> interrupt_at = {}, int factor = 3) {
        TestConsole console;
        if (interrupt_at) console.stop_at = run / sum_files.name(*interrupt_at);
        run_file({.file = deck,
                  .target = {run, ExistingRun::resume},
                  .steps = steps,
                  .arguments = {{{"--factor", factor}}},
                  .subcommand = "add"},
                 Ranks::alone(), console);
        return console.lines;
    }

    std::string exported() {
        TestConsole console;
        export_folder(run, scratch / "sums.csv", false, console);
        std::ostringstream text;
        text << std::ifstream(scratch / "sums.csv").rdbuf();
        return text.str();
    }

    static int command(const std::vector<std::string>& words) {
        std::vector<const char*> argv{"trine"};
        for (const std::string& word : words) argv.push_back(word.c_str());
        return cli::run_program(int(argv.size()), argv.data());
    }

    const fs::path scratch = fs::temp_directory_path() / fmt::format("trine-toy-kind-{}", getpid());
    const fs::path deck = scratch / "deck.toml", run = scratch / "run";
};

TEST_F(ToyKind, IsInterruptedResumedDescribedAndExported) {
    EXPECT_EQ(describe_path(deck)["kind"], "sum");
    EXPECT_THAT(add(20, 10),
                ElementsAre(HasSubstr("step_0000000010.h5"), HasSubstr("Interrupted after step 10 of 20")));
    EXPECT_TRUE(describe_path(run)["summary"].is_null());
    EXPECT_EQ(exported(), "0,45,165");

    EXPECT_THAT(add(20), ElementsAre("Resuming from step 10"));
    EXPECT_EQ(describe_path(run)["summary"]["total"], 3 * 20 * 21 / 2);
    EXPECT_EQ(exported(), "0,45,165,360,630");
    EXPECT_THAT(add(20), ElementsAre(HasSubstr("is complete already")));
}

TEST_F(ToyKind, RefusesToResumeOtherInputsAShorterRunOrARunWithAGap) {
    add(20, 10);
    EXPECT_THAT([&] { add(20, {}, 4); }, ThrowsMessage<InputError>(HasSubstr("factor was 3 and is now 4")));
    EXPECT_THAT([&] { add(5); }, ThrowsMessage<InputError>(HasSubstr("has reached step 10")));
    fs::remove(run / sum_files.name(5));
    EXPECT_THAT([&] { add(20); }, ThrowsMessage<InputError>(HasSubstr("sum_0005.h5 is missing")));
}

TEST_F(ToyKind, SetsAsideWhatAnotherBuildWroteAfterItsCheckpoint) {
    add(20, 5);
    add(20, 15);
    fs::remove(run / "checkpoints/step_0000000015.h5");
    Json manifest = StoredRun(run, sum_format).manifest();
    manifest["build"] = "another";
    publish_text(run / sum_format.manifest, to_text(manifest));

    EXPECT_THAT(add(20), Contains("Resuming from step 5"));
    EXPECT_THAT(sum_files.numbers_in(run / "set_aside/1"), ElementsAre(10, 15));
    EXPECT_EQ(exported(), "0,45,165,360,630");
}

TEST_F(ToyKind, HasItsOwnSubcommandAndOptions) {
    ASSERT_EQ(command({"add", deck, "--out", run, "--steps", "15", "--factor", "2"}), 0);
    EXPECT_EQ(exported(), "0,30,110,240");
    EXPECT_EQ(command({"render", run, "--out", scratch / "pictures"}), 0);
    EXPECT_TRUE(fs::exists(scratch / "pictures/sums.png"));

    EXPECT_EQ(command({"add", deck, "--out", run, "--overwrite", "--factor", "10"}), 2);
    EXPECT_EQ(command({"add", deck, "--out", run, "--overwrite", "--time", "1"}), 2);
    EXPECT_EQ(command({"render", deck, "--out", scratch / "pictures"}), 2);
    ASSERT_EQ(command({"add", deck, "--out", run, "--overwrite", "--steps", "5"}), 0);
    EXPECT_EQ(exported(), "0,15");
}

TEST_F(ToyKind, IsPlayedAndRecordedAsTheViewerDoes) {
    Sum sum(3, 20);
    Timeline& timeline = sum;
    timeline.go_to(7);
    EXPECT_EQ(timeline.take_snapshot()->step, 7);
    timeline.reset();
    timeline.start_recording(run);
    timeline.go_to(20);
    EXPECT_FALSE(timeline.is_recording());
    EXPECT_EQ(describe_path(run)["summary"]["total"], 630);
    EXPECT_EQ(exported(), "0,45,165,360,630");
}

}  // namespace
}  // namespace trine::test
