#include "engine/plasma/plasma_writer.h"

#include "engine/plasma/description.h"
#include "engine/plasma/openpmd.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

// The history that a crash can lose: a moment, or a share of the run so far, lest a long one have countless files.
constexpr std::chrono::seconds usual_wait(2);
constexpr int waits_per_run = 100;

Json manifest_of(particles::Simulation& simulation, const std::vector<Column>& columns) {
    const DeviceInfo& device = simulation.queue().device().info();
    Json settings = settings_of(simulation.deck());
    settings.update({{"backend", name_of(device.backend)}, {"device", device.name}});
    Json history = Json::array();
    for (const Column& column : columns)
        history.push_back({{"name", column.name}, {"unit", column.unit}, {"unit_si", column.unit_si}});
    return {
        {"format", plasma_files.format}, {"format_version", plasma_files.version},     {"trine_version", TRINE_VERSION},
        {"settings", settings},          {"warnings", simulation.expected().warnings}, {"history", history}};
}

}  // namespace

PlasmaWriter::PlasmaWriter(fs::path folder, particles::Simulation& simulation, bool overwrite)
    : folder_(std::move(folder)),
      simulation_(simulation),
      columns_(history_columns(simulation.deck())),
      claim_(folder_, plasma_files, manifest_of(simulation, columns_), overwrite) {
    publish_text(folder_ / deck_file, simulation.deck().text);
}

void PlasmaWriter::wait() {
    if (write_.valid()) bytes_ += write_.get();
}

template <class Write>
void PlasmaWriter::start(const fs::path& name, Write write) {
    write_ = std::async(std::launch::async, [file = folder_ / name, kept = std::move(write)]() mutable {
        publish(file, std::move(kept));  // which frees the data as soon as they are written
        return fs::file_size(file);
    });
}

void PlasmaWriter::save_snapshot() {
    wait();
    start(snapshot_files.name(simulation_.steps()),
          [&deck = simulation_.deck(), snapshot = take_snapshot(simulation_)](const fs::path& hidden) {
              write_openpmd(deck, snapshot, hidden);
          });
    ++snapshots_;
}

void PlasmaWriter::poll() {
    using namespace std::chrono_literals;
    const Clock::time_point now = Clock::now();
    const bool is_due = now - saved_history_ >= std::max<Clock::duration>(usual_wait, (now - began_) / waits_per_run);
    const bool would_wait_anyway = is_due && simulation_.steps() % simulation_.deck().output.every == 0;
    if (!would_wait_anyway && write_.valid() && write_.wait_for(0s) != std::future_status::ready) return;
    wait();
    if (is_due) save_history();
}

void PlasmaWriter::save_history() {
    if (rows_ > simulation_.steps()) return;
    start(history_files.name(rows_), [this, history = tabulate(simulation_.history(rows_))](const fs::path& hidden) {
        hdf5::Object file = hdf5::Object::create_file(hidden);
        create_history(file, columns_, history.size());
        write_history(file, columns_, history);
        file.close();
    });
    rows_ = simulation_.steps() + 1;
    saved_history_ = Clock::now();
}

void PlasmaWriter::flush() {
    wait();
    save_history();
    wait();
}

void PlasmaWriter::finish(const Json& summary) { publish_text(folder_ / plasma_files.summary, to_text(summary)); }

}  // namespace trine::engine
