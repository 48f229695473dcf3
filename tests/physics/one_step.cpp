#include "tests/physics/one_step.h"

#include <cfloat>
#include <random>

namespace trine::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

/// While it lives, MuJoCo's colliders report the given contacts. Its mid-phase is off, since those tight boxes cull a
/// pair that touches to within rounding.
class GivenContacts {
public:
    GivenContacts(mjModel& m, std::span<const kernel::ContactReport> contacts)
        : disabled_(m.opt.disableflags), own_disabled_(disabled_) {
        disabled_ |= mjDSBL_MIDPHASE;
        contacts_ = contacts;
        std::memcpy(own_, mjCOLLISIONFUNC, sizeof(own_));
        const auto exists = [](mjfCollision collider) { return collider != nullptr; };
        for (auto& row : mjCOLLISIONFUNC) std::ranges::replace_if(row, exists, report);
    }
    GivenContacts(const GivenContacts&) = delete;
    GivenContacts& operator=(const GivenContacts&) = delete;
    ~GivenContacts() {
        disabled_ = own_disabled_;
        std::memcpy(mjCOLLISIONFUNC, own_, sizeof(own_));
    }

private:
    static int report(const mjModel* m, mjData* d, mjPreContact* found, int first, int second, mjtNum /*margin*/) {
        int count = 0;
        for (const kernel::ContactReport& contact : contacts_) {
            if (std::minmax<int>({int(contact.first_geom), int(contact.second_geom)}) !=
                std::minmax<int>({first, second}))
                continue;
            mjPreContact& point = found[count++] = {.dist = contact.distance};
            const double sense = int(contact.first_geom) == first ? 1 : -1;
            for (int i = 0; i < 3; ++i) {
                point.pos[i] = contact.position[i];
                point.normal[i] = sense * contact.normal[i];
                if (m->geom_type[first] == mjGEOM_PLANE && m->geom_type[second] == mjGEOM_CAPSULE)
                    point.tangent[i] = d->geom_xmat[9 * second + 3 * i + 2];
            }
        }
        return count;
    }

    static inline std::span<const kernel::ContactReport> contacts_;
    int& disabled_;
    int own_disabled_;
    mjfCollision own_[mjNGEOMTYPES][mjNGEOMTYPES];
};

std::vector<float> floats_of(const mjtNum* values, std::ptrdiff_t count) { return {values, values + count}; }

double inertial_norm(const Oracle& oracle, const Eigen::VectorXd& velocity) {
    Eigen::VectorXd momentum(velocity.size());
    mj_mulM(oracle.m, oracle.d, momentum.data(), velocity.data());
    return std::sqrt(momentum.dot(velocity));
}

double force_error(const Oracle& oracle, std::span<const kernel::ContactReport> ours) {
    double worst = 0, largest = 0;
    for (int c = 0; c < oracle.d->ncon; ++c) {
        const mjContact& contact = oracle.d->contact[c];
        std::array<mjtNum, 6> local{};
        mj_contactForce(oracle.m, oracle.d, c, local.data());
        const Eigen::Vector3d force = Eigen::Matrix3d::Map(contact.frame) * to_vector(local.data(), 3);
        double least = INFINITY;
        for (const kernel::ContactReport& own : ours) {
            if (physics::to_eigen(own.position) != to_vector(contact.pos, 3)) continue;
            const double sense = int(own.first_geom) == contact.geom[0] ? 1 : -1;
            least = std::min(least, (sense * physics::to_eigen(own.force) - force).norm());
        }
        worst = std::max(worst, least);
        largest = std::max(largest, force.norm());
    }
    return largest > 0 ? worst / largest : 0;
}

}  // namespace

std::vector<physics::Keyframe> mujoco_trajectory(const Oracle& oracle, int count, int stride, double noise,
                                                 int keyframe) {
    constexpr int period = 25;
    constexpr double runaway = 1e3;  // m/s or rad/s
    const mjModel* m = oracle.m;
    mjData* d = oracle.d;
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit(-noise, noise);
    mj_resetDataKeyframe(m, d, keyframe);
    const Eigen::VectorXd held = to_vector(d->ctrl, m->nu);

    std::vector<physics::Keyframe> states;
    for (int step = 0; std::ssize(states) < count; ++step) {
        if (!(to_vector(d->qvel, m->nv).lpNorm<Eigen::Infinity>() < runaway)) mj_resetDataKeyframe(m, d, keyframe);
        for (int u = 0; u < m->nu && step % period == 0; ++u) {
            const double range = m->actuator_ctrlrange[2 * u + 1] - m->actuator_ctrlrange[2 * u];
            d->ctrl[u] = held[u] + unit(random) * (range > 0 ? range : 1);
        }
        if (step % stride == stride - 1) {
            states.push_back({"", floats_of(d->qpos, m->nq), floats_of(d->qvel, m->nv), floats_of(d->act, m->na),
                              floats_of(d->ctrl, m->nu), floats_of(d->mocap_pos, 3 * m->nmocap),
                              floats_of(d->mocap_quat, 4 * m->nmocap)});
        }
        mj_step(m, d);
    }
    return states;
}

std::vector<std::filesystem::path> outside_models() {
    std::vector<std::filesystem::path> files;
    for (const char* name :
         {"franka_emika_panda/scene_cube.xml", "humanoid/humanoid.xml", "leap_hand/scene_cube.xml",
          "unitree_g1/scene.xml", "unitree_go2/scene.xml", "unitree_go2/scene_pd.xml", "piles/pile_12.xml",
          "piles/pile_100.xml", "../benchmarks/franka.xml", "../benchmarks/g1_boxes.xml", "../benchmarks/g1_flat.xml",
          "../benchmarks/g1_hfield.xml"}) {
        files.push_back(data_file(name));
    }
    for (const char* folder : {"cases", "constraints"})
        std::ranges::copy(std::filesystem::directory_iterator(data_file(folder)), back_inserter(files));
    return files;
}

std::vector<physics::Keyframe> sampled_states(const Oracle& oracle, const DeviceInfo& device) {
    const bool is_large = oracle.m->nv > 100 || oracle.m->ngeom > 1000;
    const int count = (device.software || is_sanitized ? 100 : 1000) / (is_large ? 20 : 1);
    return mujoco_trajectory(oracle, count, 1000 / count, 0.15);
}

StepErrors compare_steps(const Oracle& oracle, Queue& queue, const std::vector<physics::Keyframe>& states,
                         physics::WorldOptions options) {
    const std::ptrdiff_t nv = oracle.m->nv;
    options.count = int(states.size());
    physics::Worlds worlds(oracle.imported(), queue, options);
    set_states(worlds, states);
    const std::vector<std::vector<kernel::ContactReport>> contacts = contacts_of(worlds);
    worlds.step();
    const Eigen::MatrixXd ours = to_vector(worlds.read(Field::qvel)).reshaped(nv, options.count);

    const mjOption own = oracle.m->opt;
    oracle.m->opt.tolerance = 1e-14;
    oracle.m->opt.iterations = oracle.m->opt.ls_iterations = 500;
    StepErrors errors;
    for (int w = 0; w < options.count; ++w) {
        std::optional<GivenContacts> given;
        if (own.integrator != mjINT_RK4) given.emplace(*oracle.m, contacts[w]);  // RK4's later stages have others
        oracle.set(states[w]);
        mj_step(oracle.m, oracle.d);
        const Eigen::VectorXd theirs = to_vector(oracle.d->qvel, nv);
        const double change = inertial_norm(oracle, theirs - to_vector(states[w].qvel));
        const double free = oracle.m->opt.timestep * inertial_norm(oracle, to_vector(oracle.d->qacc_smooth, nv));
        const double least_change = FLT_EPSILON * inertial_norm(oracle, theirs);  // that float32 can hold
        const double error = inertial_norm(oracle, ours.col(w) - theirs);
        errors.velocity.push_back(error > 0 ? error / std::max({change, free, least_change}) : 0);
        if (given) errors.force = std::max(errors.force, force_error(oracle, contacts[w]));
    }
    oracle.m->opt = own;
    std::ranges::sort(errors.velocity);
    for (const kernel::WorldStatus& status : worlds.status())
        errors.flagged += int((status.diverged_at | status.overflowed_at | status.unconverged_at) != 0);
    return errors;
}

}  // namespace trine::test
