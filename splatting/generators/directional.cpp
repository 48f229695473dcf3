#include "splatting/generators/directional.h"

#include <Eigen/SVD>

#include "splatting/arrays.h"
#include "splatting/formats/encodings.h"
#include "splatting/generators/readers.h"
#include "splatting/generators/target.h"
#include "splatting/render/own_frame.h"

TRINE_DECLARE_KERNEL(slice_splats, DirectionalArgs)

namespace trine::splatting {
namespace {

using Eigen::Matrix3d, Eigen::Vector3f;
using Matrix6d = Eigen::Matrix<double, 6, 6>;

struct Directional {
    Splats splats;  ///< each as seen along its mean direction
    std::vector<kernel::DirectionTerms> terms;
};

class DirectionalPlayer {
public:
    DirectionalPlayer(const Directional& model, Target& target)
        : target_(target), splats_(target.queue(), model.splats), terms_(target.queue().upload(model.terms)) {
        target.to_replace().resize(target.queue(), terms_.size(), 0, model.splats.antialiased);
    }

    void play(double /*time*/, const Camera& camera) {
        target_.queue().run("slice", kernel::slice_splats, grid_for(splats_.size()),
                            {splats_.drawable().arrays, target_.to_change(), terms_.ptr(), to_kernel(camera.position),
                             splats_.size(), splats_.degree()});
    }

private:
    Target& target_;
    DeviceSplats splats_;
    Buffer<kernel::DirectionTerms> terms_;
};

/// Columns of a row of the file.
constexpr int logit = 3, direction = 4, diagonal = 7, below_diagonal = 13, lambda_logit = 28;
constexpr float usual_lambda = 0.35f;

/// The Cholesky factor of the 6 x 6 covariance, after the trainer's activations.
Matrix6d factor_of(const float* row) {
    Matrix6d factor = Matrix6d::Zero();
    for (int i = 0, next = below_diagonal; i < 6; ++i) {
        factor(i, i) = std::exp(double(row[diagonal + i]));
        for (int j = 0; j < i; ++j) factor(i, j) = std::tanh(double(row[next++]) / 2);  // 2 sigmoid - 1
    }
    return factor;
}

/// Another lower factor of the same covariance, with direction before position: [C 0; B C^-T, S], where S S' is the
/// slice's covariance. No difference of covariances is taken, so thin splats keep their precision.
Matrix6d direction_first(const Matrix6d& factor) {
    Matrix6d swapped;
    swapped << factor.bottomRows<3>(), factor.topRows<3>();
    return swapped.transpose().householderQr().matrixQR().triangularView<Eigen::Upper>().transpose();
}

void set_splat(Directional& model, std::size_t i, const float* row, float lambda) {
    const Matrix6d factor = direction_first(factor_of(row));
    const Eigen::JacobiSVD<Matrix3d> slice(factor.bottomRightCorner<3, 3>(), Eigen::ComputeFullU);
    if (slice.info() != Eigen::Success) return;
    model.splats.means[i] = Vector3f(row);
    model.splats.scales[i] = slice.singularValues().cast<float>();
    model.splats.rotations[i] = Eigen::Quaterniond(slice.matrixU().determinant() * slice.matrixU()).cast<float>();
    model.splats.opacities[i] = sigmoid(row[logit]);

    const Eigen::Matrix3f white = factor.topLeftCorner<3, 3>().inverse().cast<float>();
    const Eigen::Matrix3f shift = factor.bottomLeftCorner<3, 3>().cast<float>();
    const Vector3f mean_direction = Vector3f(row + direction).stableNormalized();
    const auto white_row = [&](int k) { return kernel::vec4(to_kernel(white.row(k)), mean_direction[k]); };
    const auto shift_column = [&](int k) { return kernel::vec4(to_kernel(shift.col(k)), lambda); };
    model.terms[i] = {white_row(0), white_row(1), white_row(2), shift_column(0), shift_column(1), shift_column(2)};
}

void check_activation(const PlyHeader& header) {
    for (std::string_view comment : header.comments) {
        if (take_word(comment) != "6dgs_color_activation") continue;
        if (const std::string_view name = take_word(comment); name != "sigmoid")
            throw input_error("its colours' activation is {}; Trine knows only sigmoid", excerpt(name));
    }
}

}  // namespace

GeneratorFile read_directional(const InputFile& input) {
    PlyRows rows(input);
    check_activation(rows.header());
    std::vector<std::string> names{"x", "y", "z", "opacity"};
    add_numbered(names, "mu_d_", 3);
    add_numbered(names, "l_diag_", 6);
    add_numbered(names, "l_offdiag_", 15);
    const bool learnt_lambda = vertices_of(rows).has("lambda_opa_logit");
    if (learnt_lambda) names.emplace_back("lambda_opa_logit");

    GeneratorFile file{.format = "6DGS", .moves = false};
    VertexTable table = read_vertices(rows, names, file);
    Directional model{std::move(table.colours), std::vector<kernel::DirectionTerms>(table.size())};
    for_each_index(table.size(), [&](std::size_t i) {
        set_splat(model, i, table.row(i), learnt_lambda ? sigmoid(table.row(i)[lambda_logit]) : usual_lambda);
    });
    file.generator = generator_of<DirectionalPlayer>(std::make_shared<const Directional>(std::move(model)));
    return file;
}

}  // namespace trine::splatting
