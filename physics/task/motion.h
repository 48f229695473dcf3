// Recorded motions, and the goals that follow them.
#pragma once

#include "trine/cost.h"
#include "trine/model.h"

namespace trine::physics {

/// Evenly spaced poses, from time 0.
struct Motion {
    Matrix qpos;  ///< [row, nq]
    double interval = 0;
    std::string csv;  ///< the text of its file, which may be a pipe that cannot be read again

    [[nodiscard]] double duration() const { return interval * double(qpos.rows() - 1); }
};

/// Reads a CSV file with a `time` column and some of qpos's labels, or an export of one world. What has no column
/// holds as in `resting`. Throws InputError, with the line, if the file is bad.
Motion read_motion(const std::filesystem::path& file, const trine::Model& model, const Vector& resting);

/// A term's value at the state with each row of qpos, as the rows of a goal. Throws InputError if the term depends on
/// more than qpos.
std::vector<float> measure(const Term& term, const trine::Model& model, const State& state, const Matrix& qpos);
/// A term's value at one state, which also has velocities and controls.
std::vector<float> measure(const Term& term, const trine::Model& model, const State& state);

}  // namespace trine::physics
