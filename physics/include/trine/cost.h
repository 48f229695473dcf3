// The terms of a trajectory's cost. docs/costs.md has the formula and examples.
#pragma once

#include <string>
#include <vector>

namespace trine {

/// What a term measures.
enum class Quantity {
    // Of a body, site or geom, in the frame of another or of the world:
    position,     ///< 3 numbers
    orientation,  ///< a quaternion, scalar first. Its error is the rotation vector from the goal, in the goal's axes
    z_axis,       ///< 3 numbers
    velocity,     ///< 3 numbers
    spin,         ///< 3 numbers: the angular velocity
    distance,     ///< 1 number, between the two origins
    // Elements of a vector, by their labels:
    qpos,
    qvel,
    ctrl,
    force,  ///< of actuators
    sensor,
    ctrl_rate,  ///< the change of ctrl since the step before, per second
    power,      ///< of actuators: force times velocity
    // More of a body, site or geom, each of 3 numbers:
    x_axis,
    y_axis,
    // Of a body with all its descendants, in the world's frame, each of 3 numbers:
    com,  ///< the centre of mass
    com_velocity,
    angular_momentum,  ///< about the centre of mass
    // Of the geoms of a body, or of one geom, and those that `relative_to` names:
    contact_force,  ///< 3 numbers in the world's axes: the net force on the first. By default from all others
    geom_distance   ///< 1 number, between the nearest points. It is negative where they overlap
};

/// Which errors count: all of them, only values above the goal, or only values below it.
enum class Side { both, above, below };

/// The function of the error's norm x: x^2, x, or 1 if x > 0.
enum class Loss { square, linear, step };

/// weight * loss(max(|scale * side(value - goal)| - tolerance, 0))
struct Term {
    std::string name;  ///< for set_goal and set_weight; may be empty
    Quantity quantity = Quantity::position;
    /// One frame, such as "cube" or "site:tip". Or labels with glob wildcards, where "cube" also matches
    /// "cube.*". No labels select the whole vector.
    std::vector<std::string> of;
    std::string relative_to;  ///< a frame; by default the world
    /// The value, in place of the three members above, as in "position(foot).z - 0.05 * sin(10 * time)".
    std::string formula;

    /// Empty for zeros or no rotation. One number is broadcast. With an interval, a row for each time.
    std::vector<float> goal;
    double interval = 0;   ///< s between rows, from time 0. They are interpolated, and the last one holds
    bool repeats = false;  ///< whether the rows repeat periodically instead

    std::vector<float> scale;  ///< for each component of the error; by default ones
    Side side = Side::both;
    float tolerance = 0;
    Loss loss = Loss::square;

    float weight = 1;        ///< of the running cost: the mean over the states at which steps begin
    float final_weight = 0;  ///< of the terminal cost, at the last state
};

using Cost = std::vector<Term>;

}  // namespace trine
