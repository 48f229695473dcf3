// Random numbers that are hashes of what they are for, so that no order of work can change them.

// One round of the PCG generator (O'Neill 2014).
FN uint scramble(uint x) {
    uint state = x * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

FN uint hash_with(uint bits, int more) { return scramble(bits + uint(more)); }

// Uniform in (-1, 1).
FN float signed_fraction(uint bits) {
    const float steps = 8388608.0f;  // 2^23
    return (2.0f * float(bits >> 9u) + 1.0f - steps) * (1.0f / steps);
}
