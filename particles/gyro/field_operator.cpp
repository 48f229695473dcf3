// Quasi-neutrality balances the ions' gyro-averaged charge against the adiabatic electrons, M / t, and the ions'
// polarisation density, L. With M and L the mass and stiffness matrices in the filter's basis, and t = T_e / T_i, the
// inverse operator G is
//
//     at long wavelengths          (M / t + L)^-1
//     in the Pade approximation    t / (1 + t) M^-1 + t^2 / (1 + t) (M + (1 + t) L)^-1
//
// For n = 0, electrons do not respond to the flux-surface average of the potential. With z the columns of m = 0 and
// U = M[:, z], that subtracts U (t M[z, z])^-1 U^H from the operator. By the Woodbury identity its inverse gains
//
//     G U (t M[z, z] - U^H G U)^-1 U^H G
#include "particles/gyro/field_operator.h"

#include <Eigen/SparseCholesky>

#include "foundation/error.h"
#include "particles/gyro/elements.h"

namespace trine::tokamak {
namespace {

using Complex = std::complex<double>;
using Dense = Eigen::Matrix<Complex, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Sparse = Eigen::SparseMatrix<Complex>;

/// Each form of Eigen product is slow to compile, so every product in this file uses this one.
Dense adjoint_times(const Eigen::Ref<const Dense>& a, const Eigen::Ref<const Dense>& b) { return a.adjoint() * b; }

/// Some columns that are zero outside a range of nodes.
struct Band {
    int first = 0;
    Dense values;

    [[nodiscard]] int end() const { return first + int(values.rows()); }
};

Band columns_of(const Annulus& annulus, const Basis& basis, int j) {
    const auto [begin, end] = basis.covered(j, annulus.radius);
    Band band{begin, Dense(end - begin, basis.width)};
    for (int node = begin; node < end; ++node) {
        basis.columns_at(j, annulus.radius[node], annulus.straight_angle[node],
                         std::span(&band.values(node - begin, 0), basis.width));
    }
    return band;
}

Band multiply(const Eigen::SparseMatrix<double>& matrix, const Band& band) {
    using Entry = Eigen::SparseMatrix<double>::InnerIterator;
    int first = band.first, end = band.end();
    for (int node = band.first; node < band.end(); ++node) {
        for (Entry entry(matrix, node); entry; ++entry) {
            first = std::min(first, int(entry.row()));
            end = std::max(end, int(entry.row()) + 1);
        }
    }
    Band product{first, Dense::Zero(end - first, band.values.cols())};
    for (int node = band.first; node < band.end(); ++node) {
        for (Entry entry(matrix, node); entry; ++entry)
            product.values.row(entry.row() - first) += entry.value() * band.values.row(node - band.first);
    }
    return product;
}

/// The lower triangle of P^H A P, where the bands are P's columns.
Sparse restrict_to(const std::vector<Band>& bands, const Eigen::SparseMatrix<double>& matrix) {
    const int count = int(bands.size()), width = int(bands[0].values.cols());
    std::vector<std::vector<Eigen::Triplet<Complex>>> entries(count);
#pragma omp parallel for schedule(dynamic)
    for (int j = 0; j < count; ++j) {
        const Band right = multiply(matrix, bands[j]);
        for (int i = j; i < count && bands[i].first < right.end(); ++i) {
            const Band& left = bands[i];
            const int shared = std::min(left.end(), right.end()) - left.first;
            const Dense block =
                adjoint_times(left.values.topRows(shared), right.values.middleRows(left.first - right.first, shared));
            for (int row = 0; row < width; ++row) {
                for (int k = 0; k < (i == j ? row : width); ++k)
                    entries[j].emplace_back(i * width + row, j * width + k, block(row, k));
                if (i == j) entries[j].emplace_back(j * width + row, j * width + row, block(row, row).real());
            }
        }
    }
    for (int j = 1; j < count; ++j) entries[0].insert(entries[0].end(), entries[j].begin(), entries[j].end());
    Sparse lower(count * width, count * width);
    lower.setFromTriplets(entries[0].begin(), entries[0].end());
    return lower;
}

/// The inverse of a Hermitian matrix, by Cholesky factorisation of its lower triangle.
Dense inverse(const Sparse& lower) {
    const Eigen::SimplicialLLT<Sparse, Eigen::Lower, Eigen::NaturalOrdering<int>> factor(lower);
    if (factor.info() != Eigen::Success) {
        throw input_error(
            "the mesh has too few nodes to tell the filter's columns apart; make mesh.spacing or "
            "modes.harmonics smaller, or modes.knot_spacing larger");
    }
    Dense result(lower.rows(), lower.cols());
#pragma omp parallel for schedule(dynamic, 8)
    for (int i = 0; i < int(lower.rows()); ++i) {
        const Eigen::VectorXcd unit = Eigen::VectorXcd::Unit(lower.rows(), i), column = factor.solve(unit);
        result.row(i) = column.adjoint();
    }
    return result;
}

Dense zonal_correction(const Dense& inverse_operator, const Sparse& lower_mass, const Basis& basis, double t) {
    const Sparse mass = lower_mass.selfadjointView<Eigen::Lower>();
    const auto zonal = Eigen::seqN(-basis.first_m[0], basis.splines(), basis.width);
    const Dense u = Dense(mass)(Eigen::all, zonal), g_u = adjoint_times(inverse_operator, u);
    Dense coupling = t * u(zonal, Eigen::all) - adjoint_times(u, g_u);
    coupling.diagonal().imag().setZero();
    const Dense g_u_adjoint = g_u.adjoint();
    return adjoint_times(g_u_adjoint, adjoint_times(inverse(coupling.sparseView()), g_u_adjoint));
}

}  // namespace

std::vector<Complex> inverse_field_operator(const Deck& deck, int n, const Annulus& annulus, const Basis& basis) {
    std::vector<Band> bands(basis.splines());
#pragma omp parallel for
    for (int j = 0; j < basis.splines(); ++j) bands[j] = columns_of(annulus, basis, j);
    const ElementMatrices elements = assemble(deck, n, annulus);
    const Sparse m = restrict_to(bands, elements.mass), l = restrict_to(bands, elements.stiffness);

    const double t = deck.gyrokinetic->electron_temperature;
    const auto screened = [&](double weight) { return inverse(m + weight * l); };
    Dense inverse_operator = deck.gyrokinetic->polarisation == Polarisation::pade
                                 ? Dense(t / (1 + t) * (inverse(m) + t * screened(1 + t)))
                                 : Dense(t * screened(t));
    if (n == 0) inverse_operator += zonal_correction(inverse_operator, m, basis, t);
    return {inverse_operator.data(), inverse_operator.data() + inverse_operator.size()};
}

}  // namespace trine::tokamak
