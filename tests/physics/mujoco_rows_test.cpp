// On MuJoCo's own contacts, the rows of the mode `mujoco` are MuJoCo's: efc_J, efc_aref and efc_D.
#include <bit>

#include "tests/physics/one_step.h"
#include "tests/support/backends.h"

TRINE_DECLARE_KERNEL(test_rows_probe, StepArgs)

namespace trine::test {
namespace {

using namespace physics;

struct EfcRow {
    Eigen::VectorXd jacobian;
    double aref, mass;
};

/// One world's rows. Those of contacts are in MuJoCo's order, and the others are in any order and of either sign.
struct EfcRows {
    std::vector<EfcRow> contact, scalar;
};

EfcRows mujoco_rows(const Oracle& oracle) {
    const mjData* d = oracle.d;
    EfcRows rows;
    for (int i = 0; i < d->nefc; ++i) {
        const EfcRow row{to_vector(d->efc_J + i * oracle.m->nv, oracle.m->nv), d->efc_aref[i], d->efc_D[i]};
        (d->efc_type[i] >= mjCNSTR_CONTACT_FRICTIONLESS ? rows.contact : rows.scalar).push_back(row);
    }
    return rows;
}

kernel::Pair pair_of(const Model& model, const mjContact& contact) {
    const auto shape_of = [&](int geom) {
        return int(std::ranges::find(model.shapes, geom, &kernel::Shape::geom) - model.shapes.begin());
    };
    const int a = shape_of(contact.geom[0]), b = shape_of(contact.geom[1]);
    for (const kernel::Pair& pair : model.pairs) {
        if (std::minmax(pair.a, pair.b) == std::minmax(a, b)) return {a, b, pair.parameters, 0};
    }
    if (const auto [fixed, moving] = std::minmax(a, b); fixed < model.static_tree.shape_count) {
        const int row = model.static_tree.parameter_set_count * model.surfaces[moving].parameter_set;
        return {a, b, model.tree_parameters[row + model.surfaces[fixed].parameter_set], 0};
    }
    return {a, b, model.parameter_set_count * model.surfaces[a].parameter_set + model.surfaces[b].parameter_set, 0};
}

std::vector<kernel::Contact> active_contacts(const Model& model, const mjData* d) {
    std::vector<kernel::Contact> contacts;
    const auto floats = [](const mjtNum* v) { return kernel::vec3(float(v[0]), float(v[1]), float(v[2])); };
    for (const mjContact& contact : std::span(d->contact, d->ncon)) {
        if (contact.efc_address < 0) continue;
        contacts.push_back({.pair = pair_of(model, contact),
                            .position = floats(contact.pos),
                            .violation = float(contact.dist - contact.includemargin),
                            .normal = floats(contact.frame)});
    }
    return contacts;
}

/// The force rows and then the torque rows.
Eigen::Vector<double, 6> six_rows(const kernel::vec4& force, const kernel::vec4& torque) {
    return {force.x, force.y, force.z, torque.x, torque.y, torque.z};
}

/// What the probe leaves in device memory, for all worlds.
struct ProbedRows {
    kernel::StepArgs args;
    std::vector<float> arenas;
    std::vector<kernel::Contact> contacts;
    std::vector<kernel::SoftContact> soft;
    std::vector<kernel::vec4> forces, torques;

    void add_contact_rows(int index, std::vector<EfcRow>& rows) const {
        const kernel::SoftContact& own = soft[index];
        Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(6, args.model.nv);
        for (int i = index * args.workspace.max_width, end = i + own.width; i < end; ++i)
            jacobian.col(std::bit_cast<int>(forces[i].w)) = six_rows(forces[i], torques[i]);
        const auto friction = six_rows(own.friction[0], own.friction[1]);
        const Eigen::Vector<double, 6> aref = -six_rows(own.residual[0], own.residual[1]);
        const double mass = own.friction[0].w, mu = own.friction[1].w;

        if (mu > 0) rows.push_back({jacobian.row(0), aref[0], mass});
        for (int j = 1; j < contacts[index].condim; ++j) {
            if (mu > 0) {
                rows.push_back({jacobian.row(j), aref[j], mass * std::pow(friction[j] / mu, 2)});
                continue;
            }
            for (const double slope : {friction[j], -friction[j]})
                rows.push_back({jacobian.row(0) + slope * jacobian.row(j), aref[0] + slope * aref[j], mass});
        }
    }

    [[nodiscard]] EfcRows rows_of(const Model& model, int world, int contact_count) const {
        EfcRows rows;
        for (int c = 0; c < contact_count; ++c) add_contact_rows(world * args.workspace.max_contacts + c, rows.contact);

        const float* arena = &arenas[std::size_t(world) * args.arena.size];
        const int nv = args.model.nv;
        Eigen::MatrixXd jacobian = Eigen::MatrixXd::Identity(std::ssize(model.coordinates), nv);
        for (int i = 0; const kernel::JacobianEntry& entry : model.jacobian_entries)
            jacobian(nv + entry.derived, entry.dof) = arena[args.arena.jacobian + i++];
        for (int i = 0; i < 3 * jacobian.rows(); ++i) {
            const float* residual = arena + args.arena.coordinate_rows + 8 * (i / 3) + i % 3;
            if (residual[4] > 0) rows.scalar.push_back({jacobian.row(i / 3), -residual[0], residual[4]});
        }
        return rows;
    }
};

ProbedRows probe_rows(const Model& model, Queue& queue, const std::vector<Keyframe>& states,
                      const std::vector<std::vector<kernel::Contact>>& contacts) {
    std::vector<int> counts;
    for (const auto& own : contacts) counts.push_back(int(own.size()));
    const int room = std::ranges::max(counts) + 1;
    Worlds worlds(model, queue, {.count = int(states.size()), .max_contacts = room, .spread = true});
    set_states(worlds, states);
    std::vector<kernel::Contact> padded(states.size() * room);
    for (std::size_t w = 0; w < states.size(); ++w) std::ranges::copy(contacts[w], &padded[w * room]);

    kernel::StepArgs args = worlds.arguments();
    const Buffer<int> tallies = queue.upload(counts);
    const Buffer<kernel::Contact> given = queue.upload(padded);
    const Buffer<float> arenas = queue.upload(std::vector<float>(states.size() * args.arena.size));
    const Buffer<kernel::SoftContact> soft(queue.device(), padded.size());
    const std::vector<kernel::vec4> zeros(padded.size() * args.workspace.max_width + 1);
    const Buffer<kernel::vec4> forces = queue.upload(zeros), torques = queue.upload(zeros);
    args.spread.tallies = tallies.ptr();
    args.spread.arenas = arenas.ptr();
    args.spread.arena_quads = {reinterpret_cast<kernel::vec4*>(arenas.ptr().at)};
    args.workspace.contacts = given.ptr();
    args.workspace.soft_contacts = soft.ptr();
    args.workspace.force_by_row = forces.ptr();
    args.workspace.torque_by_row = torques.ptr();
    queue.run("probe rows", kernel::test_rows_probe, {worlds.count()}, args);
    return {args,
            queue.download(arenas),
            queue.download(given),
            queue.download(soft),
            queue.download(forces),
            queue.download(torques)};
}

/// The largest error of J, aref and D. J's is relative to the larger of its norm and 1, and aref's to the largest in
/// the world, or to gravity.
double row_error(const EfcRow& ours, const EfcRow& theirs, double aref_scale, double sign = 1) {
    return std::max({(sign * ours.jacobian - theirs.jacobian).norm() / std::max(theirs.jacobian.norm(), 1.0),
                     std::abs(sign * ours.aref - theirs.aref) / aref_scale, std::abs(ours.mass / theirs.mass - 1)});
}

double rows_error(EfcRows ours, EfcRows theirs) {
    for (EfcRows* rows : {&ours, &theirs})
        std::erase_if(rows->scalar, [](const EfcRow& row) { return row.jacobian.isZero(1e-6); });
    if (ours.contact.size() != theirs.contact.size() || ours.scalar.size() != theirs.scalar.size()) return INFINITY;
    double worst = 0, aref_scale = 9.81;
    for (const auto* rows : {&theirs.contact, &theirs.scalar}) {
        for (const EfcRow& row : *rows) aref_scale = std::max(aref_scale, std::abs(row.aref));
    }
    for (std::size_t i = 0; i < theirs.contact.size(); ++i)
        worst = std::max(worst, row_error(ours.contact[i], theirs.contact[i], aref_scale));
    for (const EfcRow& wanted : theirs.scalar) {
        const auto error = [&](const EfcRow& row) {
            return std::min(row_error(row, wanted, aref_scale), row_error(row, wanted, aref_scale, -1));
        };
        const auto nearest = std::ranges::min_element(ours.scalar, {}, error);
        worst = std::max(worst, error(*nearest));
        ours.scalar.erase(nearest);
    }
    return worst;
}

class MujocoRows : public PhysicsTest {};

ON_EVERY_BACKEND(MujocoRows);

TEST_P(MujocoRows, EveryModelOfTheOutsideDataHasMujocosRows) {
    REQUIRE_DATA("constraints");
    for (const std::filesystem::path& file : outside_models()) {
        const Oracle oracle(file);
        const Model model = oracle.imported();
        const std::vector<Keyframe> states = sampled_states(oracle, device->info());
        oracle.m->opt.jacobian = mjJAC_DENSE;
        std::vector<EfcRows> theirs;
        std::vector<std::vector<kernel::Contact>> contacts;
        for (const Keyframe& state : states) {
            oracle.set(state);
            mj_fwdPosition(oracle.m, oracle.d);
            mj_fwdVelocity(oracle.m, oracle.d);
            theirs.push_back(mujoco_rows(oracle));
            contacts.push_back(active_contacts(model, oracle.d));
        }
        const ProbedRows probed = probe_rows(model, *queue, states, contacts);
        double worst = 0;
        for (int w = 0; w < std::ssize(states); ++w)
            worst = std::max(worst, rows_error(probed.rows_of(model, w, int(contacts[w].size())), theirs[w]));
        EXPECT_LE(measured(short_name(file), worst), 1e-3) << file;
    }
}

}  // namespace
}  // namespace trine::test
