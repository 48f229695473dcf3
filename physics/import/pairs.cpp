// The pairs of shapes that MuJoCo's filters let collide, and their contact parameters. With few shapes, every such pair
// is listed. With many, the small ones find each other through the broad phase's grid instead. Many static
// shapes are found through their tree.
#include <algorithm>
#include <climits>
#include <cmath>
#include <set>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr int max_groups_without_grid = 128;
constexpr float largest_member = 3;  // times the median radius; one giant would make every cell giant
constexpr int max_grid_parameter_sets = 64;

/// One geom's contact parameters, but for friction, which kernels combine.
struct ContactParameters {
    int priority, condim;
    Solref solref;
    Solimp solimp;
    double solmix, margin, gap;
    bool adhesive;

    auto operator<=>(const ContactParameters&) const =
        default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads this
};

/// Sets the friction from MuJoCo's five coefficients: two sliding, one torsional and two rolling.
void set_friction(const Array& friction, int row, PairParameters& parameters) {
    parameters.friction = {std::max(friction.real(row, 0), 0.0f), friction.real(row, 2), friction.real(row, 3)};
    parameters.second_friction = {std::max(friction.real(row, 1), 0.0f), friction.real(row, 4)};
}

/// Under the override flag, <option> gives every contact its margin, solref, solimp and friction.
PairParameters overridden(const ModelArrays& m, PairParameters parameters) {
    if (!is_flag_enabled(m, mjENBL_OVERRIDE)) return parameters;
    parameters.margin = m["opt.o_margin"].real();
    parameters.sol_params = sol_params_of(m, "opt.o_solref", "opt.o_solimp", 0);
    set_friction(m["opt.o_friction"], 0, parameters);
    return parameters;
}

/// The geom of higher priority decides. With equal priorities, the larger condim is taken, and solmix blends solref and
/// solimp.
PairParameters combine(const ModelArrays& m, const ContactParameters& a, const ContactParameters& b) {
    ContactParameters mixed = a.priority > b.priority ? a : b;
    if (a.priority == b.priority) {
        const double share = a.solmix + b.solmix < mjMINVAL ? 0.5 : a.solmix / (a.solmix + b.solmix);
        const bool direct = a.solref[0] <= 0 || b.solref[0] <= 0;
        mixed.condim = std::max(a.condim, b.condim);
        for (int i = 0; i < mjNIMP; ++i) mixed.solimp[i] = std::lerp(b.solimp[i], a.solimp[i], share);
        for (int i = 0; i < mjNREF; ++i) {
            mixed.solref[i] = direct ? std::min(a.solref[i], b.solref[i]) : std::lerp(b.solref[i], a.solref[i], share);
        }
    }
    return {.friction = vec3(-1.0f),
            .condim = mixed.condim,
            .sol_params = sol_params_of(m, mixed.solref, mixed.solimp),
            .margin = float(a.margin + b.margin),
            .gap = a.adhesive || b.adhesive ? float(a.gap + b.gap) : 0};
}

class PairBuilder {
public:
    PairBuilder(const ModelArrays& m, Model& model) : m_(m), model_(model) {
        const Array& signatures = m["exclude_signature"];
        for (int e = 0; e < signatures.rows(); ++e) {
            const auto signature = std::uint32_t(signatures.integer(e));
            const int a = int(signature >> 16), b = int(signature & 0xffff);
            excluded_bodies_.insert(std::minmax(a, b));
            special_bodies_.insert({a, b});
        }
        for (const Actuator& actuator : model.actuators) adhesive_bodies_.insert(actuator.adhesive_body);
        for (int s = 0; s < size_of(model.shapes); ++s) model.surfaces[s].parameter_set = parameter_set_of(s);
        for (const ShapeGroup& group : model.groups) members_.push_back(member_of(group));
    }

    void build() {
        for (int p = 0; p < m_.count("npair"); ++p) {
            for (const char* side : {"pair_geom1", "pair_geom2"})
                special_bodies_.insert(body_of(shape_of(m_[side].integer(p))));
        }
        const std::vector<GridMember> listed = fill_grid();
        for (int p = 0; p < m_.count("npair"); ++p) add_explicit_pair(p);
        for (auto a = listed.begin(); a != listed.end(); ++a) {
            for (auto b = a + 1; b != listed.end(); ++b) pair_up(*a, *b);
            for (const GridMember& b : model_.grid_members) pair_up(*a, b);
        }
        fill_tree_parameters();

        // The keys of the listed pairs come first, then the grid's, and then the static tree's.
        const auto shapes = std::ssize(model_.shapes);
        const auto first_tree_key = std::ssize(model_.pairs) + (model_.grid_members.empty() ? 0 : shapes * shapes);
        if (first_tree_key + (shapes - model_.static_tree.shape_count) * model_.static_tree.geom_count > INT_MAX) {
            throw input_error("{} colliding geoms are too many; about 46,000 fit in one world", shapes);
        }
        model_.static_tree.first_key = int(first_tree_key);
    }

private:
    [[nodiscard]] int body_of(int bound) const { return model_.bounds[bound].body; }
    [[nodiscard]] bool moves(int bound) const { return model_.bodies[body_of(bound)].tree != NONE; }

    [[nodiscard]] int shape_of(int geom) const { return model_.geoms.at(geom).shape; }

    int parameter_set_of(int shape) {
        const int g = model_.shapes[shape].geom;
        const ContactParameters contact_parameters{m_["geom_priority"].integer(g),
                                                   m_["geom_condim"].integer(g),
                                                   row_of<mjNREF>(m_["geom_solref"], g),
                                                   row_of<mjNIMP>(m_["geom_solimp"], g),
                                                   m_["geom_solmix"](g),
                                                   m_["geom_margin"](g),
                                                   m_["geom_gap"](g),
                                                   adhesive_bodies_.contains(body_of(shape))};
        const auto [found, added] = parameter_set_indices_.try_emplace(contact_parameters, size_of(parameter_sets_));
        if (added) parameter_sets_.push_back(contact_parameters);
        return found->second;
    }

    int pair_parameters_of(int a, int b) {
        const auto [found, added] = pair_parameters_.try_emplace({a, b}, size_of(model_.pair_parameters));
        if (added)
            model_.pair_parameters.push_back(overridden(m_, combine(m_, parameter_sets_[a], parameter_sets_[b])));
        return found->second;
    }

    [[nodiscard]] GridMember member_of(const ShapeGroup& group) const {
        const Array& welds = m_["body_weldid"];
        const int weld = welds.integer(body_of(group.first));
        const int parent_weld =
            is_disabled(m_, mjDSBL_FILTERPARENT) ? NONE : welds.integer(model_.bodies.at(weld).parent);
        return {group.bound, group.first, group.end - group.first, weld, parent_weld, int(moves(group.first))};
    }

    [[nodiscard]] bool suits_grid(const GridMember& member, float largest_radius) const {
        const auto surfaces = std::span(model_.surfaces).subspan(member.first_shape, member.shape_count);
        const int body = body_of(member.bound);
        return model_.bounds[member.bound].radius <= largest_radius &&
               model_.shapes[member.first_shape].kind > SHAPE_HFIELD && !special_bodies_.contains(body) &&
               std::ranges::max(surfaces, {}, &Surface::parameter_set).parameter_set < max_grid_parameter_sets;
    }

    /// Puts the suitable groups in the grid, and returns the others. The grid's pair parameters come first, as a square
    /// table.
    std::vector<GridMember> fill_grid() {
        if (size_of(members_) <= max_groups_without_grid) return members_;
        std::vector<float> radii;
        for (const GridMember& member : members_) radii.push_back(model_.bounds[member.bound].radius);
        std::ranges::sort(radii);

        std::vector<GridMember> listed;
        for (const GridMember& member : members_) {
            (suits_grid(member, largest_member * radii[radii.size() / 2]) ? model_.grid_members : listed)
                .push_back(member);
        }
        model_.parameter_set_count = std::min(size_of(parameter_sets_), max_grid_parameter_sets);
        for (int a = 0; a < model_.parameter_set_count; ++a) {
            for (int b = 0; b < model_.parameter_set_count; ++b) pair_parameters_of(a, b);
        }
        float largest = 0;
        for (const GridMember& member : model_.grid_members)
            largest = std::max(largest, model_.bounds[member.bound].radius);
        if (!model_.grid_members.empty()) model_.grid_scales = {grid_scale(largest)};
        return listed;
    }

    void fill_tree_parameters() {
        std::set<int> fixed, moving;
        for (int s = 0; s < size_of(model_.shapes); ++s) {
            if (s < model_.static_tree.shape_count || moves(s))
                (moves(s) ? moving : fixed).insert(model_.surfaces[s].parameter_set);
        }
        if (fixed.empty() || moving.empty()) return;
        const int columns = model_.static_tree.parameter_set_count = *fixed.rbegin() + 1;
        model_.tree_parameters.resize(std::size_t(columns) * (*moving.rbegin() + 1));
        for (const int a : moving) {
            for (const int b : fixed) model_.tree_parameters[std::size_t(columns) * a + b] = pair_parameters_of(b, a);
        }
    }

    /// Planes and height fields never collide with each other.
    void add_pair(int a, int b, int parameters) {
        if (model_.shapes[a].kind > model_.shapes[b].kind) std::swap(a, b);
        if (model_.shapes[b].kind > SHAPE_HFIELD) model_.pairs.push_back({a, b, parameters, size_of(model_.pairs)});
    }

    /// Puts the pairs from `first_pair` on under the bounds a and b. A half space must come first.
    void add_bounds(int a, int b, int first_pair) {
        if (model_.bounds[b].radius == UNBOUNDED) std::swap(a, b);
        const int count = size_of(model_.pairs) - first_pair;
        if (count > 0) model_.bound_pairs.push_back({a, b, first_pair, count});
    }

    void add_explicit_pair(int p) {
        const int a = shape_of(m_["pair_geom1"].integer(p)), b = shape_of(m_["pair_geom2"].integer(p));
        if (!moves(a) && !moves(b)) return;
        const bool adhesive = adhesive_bodies_.contains(body_of(a)) || adhesive_bodies_.contains(body_of(b));
        PairParameters parameters{.condim = m_["pair_dim"].integer(p),
                                  .sol_params = sol_params_of(m_, "pair_solref", "pair_solimp", p),
                                  .margin = m_["pair_margin"].real(p),
                                  .gap = adhesive ? m_["pair_gap"].real(p) : 0};
        set_friction(m_["pair_friction"], p, parameters);
        if (model_.constraints.elliptic != 0 && m_["pair_solreffriction"].any(p))
            parameters.sol_params.friction_damping = sol_params_of(m_, "pair_solreffriction", "pair_solimp", p).damping;
        model_.pair_parameters.push_back(overridden(m_, parameters));
        if (!is_flag_enabled(m_, mjENBL_OVERRIDE)) model_.explicit_pairs[p] = size_of(model_.pair_parameters) - 1;
        explicit_pairs_.insert(std::minmax(a, b));
        const int first_pair = size_of(model_.pairs);
        add_pair(a, b, size_of(model_.pair_parameters) - 1);
        add_bounds(a, b, first_pair);
    }

    void pair_up(const GridMember& first, const GridMember& second) {
        if (!may_touch(first, second) ||
            excluded_bodies_.contains(std::minmax<int>({body_of(first.bound), body_of(second.bound)})))
            return;
        const int first_pair = size_of(model_.pairs);
        for (int a = first.first_shape; a < first.first_shape + first.shape_count; ++a) {
            for (int b = second.first_shape; b < second.first_shape + second.shape_count; ++b) {
                const Surface &one = model_.surfaces[a], &two = model_.surfaces[b];
                if (masks_match(one, two) && !explicit_pairs_.contains(std::minmax(a, b)))
                    add_pair(a, b, pair_parameters_of(one.parameter_set, two.parameter_set));
            }
        }
        add_bounds(first.bound, second.bound, first_pair);
    }

    const ModelArrays& m_;
    Model& model_;
    std::set<std::pair<int, int>> excluded_bodies_, explicit_pairs_;
    std::set<int> special_bodies_;  // those with an exclusion or an explicit pair, which the grid cannot express
    std::set<int> adhesive_bodies_;
    std::vector<GridMember> members_;  // one for each group
    std::vector<ContactParameters> parameter_sets_;
    std::map<ContactParameters, int> parameter_set_indices_;
    std::map<std::pair<int, int>, int> pair_parameters_;
};

}  // namespace

void import_pairs(const ModelArrays& m, Model& model) {
    model.explicit_pairs.assign(m.count("npair"), NONE);
    if (!model.shapes.empty() && !is_disabled(m, mjDSBL_CONTACT | mjDSBL_CONSTRAINT)) PairBuilder(m, model).build();
}

}  // namespace trine::physics
