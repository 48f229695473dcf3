#include "splatting/formats/codebook.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace trine::splatting {
namespace {

using Vectors = Eigen::Ref<const Eigen::MatrixXf>;

struct VectorCluster {
    std::span<int> members;
    Eigen::VectorXf centroid;
    double squared_error = 0;
    int farthest = 0;
};

Eigen::VectorXf centroid_of(const Vectors& vectors, std::span<const int> members) {
    Eigen::VectorXd sum = Eigen::VectorXd::Zero(vectors.rows());
    for (const int i : members) sum += vectors.col(i).cast<double>();
    return (sum / double(members.size())).cast<float>();
}

VectorCluster cluster_of(const Vectors& vectors, std::span<int> members) {
    VectorCluster cluster{members, centroid_of(vectors, members)};
    float largest = 0;
    for (const int i : members) {
        const float error = (vectors.col(i) - cluster.centroid).squaredNorm();
        cluster.squared_error += error;
        if (error > largest) std::tie(largest, cluster.farthest) = std::tie(error, i);
    }
    return cluster;
}

/// Orders the members by Lloyd's iterations for two means, and returns how many are in the first half. The first cut
/// goes through the centroid, and faces the farthest member.
std::size_t bisect(const Vectors& vectors, const VectorCluster& cluster) {
    constexpr int iterations = 4;
    Eigen::VectorXf normal = vectors.col(cluster.farthest) - cluster.centroid, middle = cluster.centroid;
    for (int iteration = 1;; ++iteration) {
        const auto in_front = [&](int i) { return normal.dot(vectors.col(i) - middle) > 0; };
        const std::size_t count = std::ranges::partition(cluster.members, in_front).begin() - cluster.members.begin();
        if (iteration == iterations || count == 0 || count == cluster.members.size()) return count;
        const Eigen::VectorXf front = centroid_of(vectors, cluster.members.first(count));
        const Eigen::VectorXf back = centroid_of(vectors, cluster.members.subspan(count));
        normal = front - back;
        middle = (front + back) / 2;
    }
}

}  // namespace

Codebook make_codebook(const Vectors& vectors, int size) {
    std::vector<int> order(vectors.cols());
    std::iota(order.begin(), order.end(), 0);
    std::vector<VectorCluster> heap;  // with the largest error first
    const auto push = [&](VectorCluster cluster) {
        heap.push_back(std::move(cluster));
        std::ranges::push_heap(heap, {}, &VectorCluster::squared_error);
    };
    if (!order.empty()) push(cluster_of(vectors, order));
    while (!heap.empty() && std::ssize(heap) < size && heap.front().squared_error > 0) {
        std::ranges::pop_heap(heap, {}, &VectorCluster::squared_error);
        const VectorCluster worst = std::move(heap.back());
        heap.pop_back();
        const std::size_t count = bisect(vectors, worst);
        if (count == 0 || count == worst.members.size()) {
            push({worst.members, worst.centroid});  // its members differ only by rounding
        } else {
            push(cluster_of(vectors, worst.members.first(count)));
            push(cluster_of(vectors, worst.members.subspan(count)));
        }
    }
    std::ranges::sort(heap, {}, [](const VectorCluster& cluster) { return cluster.centroid[0]; });

    Codebook codebook{Eigen::MatrixXf(vectors.rows(), heap.size()), std::vector<int>(order.size())};
    for (int label = 0; label < std::ssize(heap); ++label) {
        codebook.centroids.col(label) = heap[label].centroid;
        for (const int i : heap[label].members) codebook.labels[i] = label;
    }
    return codebook;
}

}  // namespace trine::splatting
