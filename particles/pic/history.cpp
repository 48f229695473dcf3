#include "particles/pic/history.h"

#include <numbers>

#include "foundation/assert.h"
#include "particles/pic/kernels/field_diagnostics.h"

TRINE_DECLARE_KERNEL(field_diagnostics32, FieldDiagnosticsArgs)
TRINE_DECLARE_KERNEL(field_diagnostics64, FieldDiagnosticsArgs)

namespace trine::particles {
namespace {

constexpr int buffered_steps = 256;
constexpr int max_teams = 8192;  // enough to fill a GPU, and few enough that their atomics do not queue

std::vector<double> phases_of(const Mesh& mesh, const std::vector<Mode>& modes) {
    std::vector<double> phases;
    for (const Mode& mode : modes) {
        for (int a = 0; a < 3; ++a) {
            const double k = 2 * std::numbers::pi * mode.waves[a] / (mesh.axes[a].upper - mesh.axes[a].lower);
            for (int i = 0; i < mesh.grid.points[a]; ++i) {
                const double x = mesh.position(mode.component, {i, i, i})[a];
                phases.insert(phases.end(), {std::cos(k * x), -std::sin(k * x)});
            }
        }
    }
    return phases;
}

}  // namespace

History::History(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck,
                 std::vector<double> kinetic_units)
    : queue_(queue),
      mesh_(mesh),
      domain_(domain),
      deck_(deck),
      kinetic_units_(std::move(kinetic_units)),
      first_kinetic_(kernel::FIRST_MODE_ACCUMULATOR + 2 * int(deck.output.modes.size())),
      per_step_(first_kinetic_ + int(kinetic_units_.size())),
      accumulators_(queue.device(), std::size_t(buffered_steps) * per_step_ * kernel::ACCUMULATOR_WORDS) {
    const std::vector<double> phases = phases_of(mesh, deck.output.modes);
    phases_ = RealArray(queue.device(), phases.size(), mesh.float64);
    phases_.write(queue, phases);
    queue.zero(accumulators_);
}

bool History::has_room_for(std::int64_t step) const { return step - end() < buffered_steps; }

int History::kinetic_accumulator(std::int64_t step, int species) const {
    return int(step - end()) * per_step_ + first_kinetic_ + species;
}

void History::measure_fields(const Fields& fields, std::int64_t step) {
    TRINE_ASSERT(step >= end() && has_room_for(step));
    launch(fields, accumulators_.ptr(), int(step - end()) * per_step_, int(deck_.output.modes.size()));
}

void History::launch(const Fields& fields, kernel::Ptr<kernel::int64> to, int first_accumulator, int modes) {
    TRINE_ASSERT(std::ssize(deck_.output.modes) <= kernel::MAX_MODES);
    const int per_plane = mesh_.grid.segments / domain_.plane_count();
    const int per_team = std::min((mesh_.grid.segments - 1) / max_teams + 1, per_plane);
    kernel::FieldDiagnosticsArgs args{.phases = phases_.ptr(),
                                      .accumulators = to,
                                      .grid = mesh_.grid,
                                      .modes = modes,
                                      .first_accumulator = first_accumulator,
                                      .first_plane = int(domain_.planes().first),
                                      .teams_per_plane = (per_plane - 1) / per_team + 1,
                                      .segments_per_plane = per_plane,
                                      .segments_per_team = per_team};
    for (int c = 0; c < kernel::COMPONENTS && fields.evolved[c].size() > 0; ++c)
        args.fields[args.components++] = fields.evolved[c].ptr();
    std::ranges::transform(deck_.output.modes, args.mode_components, &Mode::component);
    queue_.run("measure fields", mesh_.float64 ? kernel::field_diagnostics64 : kernel::field_diagnostics32,
               {int(domain_.planes().count) * args.teams_per_plane}, args);
}

double decode_accumulator(std::span<const kernel::int64> words, std::size_t index, const Deck& deck,
                          std::int64_t step) {
    const auto digits = words.subspan(index * kernel::ACCUMULATOR_WORDS, kernel::ACCUMULATOR_WORDS);
    if (digits[kernel::ACCUMULATOR_OVERFLOWS] != 0) {
        throw make_error(
            "{}: the plasma's energy has grown without bound by step {}; the step may be too long, or a field too "
            "strong",
            deck.source, step);
    }
    double sum = 0;
    for (int word = kernel::ACCUMULATOR_WORDS - 1; word > 0; --word)
        sum = sum / kernel::ACCUMULATOR_BASE + double(digits[word]);
    return sum * std::pow(double(kernel::ACCUMULATOR_BASE), kernel::ACCUMULATOR_UNITS_WORD - 1);
}

PlasmaSample History::decode(std::span<const kernel::int64> words, std::int64_t step) const {
    const auto accumulator = [&](std::size_t index) { return decode_accumulator(words, index, deck_, step); };
    const double field_unit = mesh_.energy_unit() / 2;
    PlasmaSample sample{step, double(step) * deck_.dt, field_unit * accumulator(0), field_unit * accumulator(1)};
    for (std::size_t s = 0; s < kinetic_units_.size(); ++s) {
        sample.kinetic_energy.push_back(kinetic_units_[s] * accumulator(first_kinetic_ + s));
    }
    for (const Mode& mode : deck_.output.modes) {
        const std::size_t first = kernel::FIRST_MODE_ACCUMULATOR + 2 * sample.modes.size();
        const double unit = (mode.waves == Index{} ? 1 : 2) * mesh_.field_unit(mode.component) / double(mesh_.cells());
        sample.modes.emplace_back(unit * accumulator(first), unit * accumulator(first + 1));
    }
    return sample;
}

void History::fetch(std::int64_t last_step, const std::function<void(PlasmaSample&)>& complete) {
    const std::size_t step_words = std::size_t(per_step_) * kernel::ACCUMULATOR_WORDS;
    std::vector<kernel::int64> words((last_step + 1 - end()) * step_words);
    queue_.download(words, accumulators_);
    domain_.ranks().sum(words);
    std::vector<PlasmaSample> fetched;
    for (std::size_t row = 0; row * step_words < words.size(); ++row) {
        complete(fetched.emplace_back(decode(std::span(words).subspan(row * step_words), end() + std::int64_t(row))));
    }
    samples_.insert(samples_.end(), fetched.begin(), fetched.end());
    queue_.zero(accumulators_);
}

std::span<const PlasmaSample> History::samples(std::int64_t first) const {
    return std::span(samples_).subspan(std::clamp(first, first_, end()) - first_);
}

void History::forget_before(std::int64_t step) {
    const std::int64_t count = std::clamp(step, first_, end()) - first_;
    samples_.erase(samples_.begin(), samples_.begin() + count);
    first_ += count;
}

void History::serialise(Archive& archive) {
    std::int64_t next = end();
    archive.serialise("next_step", next);
    if (!archive.is_restoring()) return;
    first_ = next;
    samples_.clear();
    queue_.zero(accumulators_);
}

}  // namespace trine::particles
