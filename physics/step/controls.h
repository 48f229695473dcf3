// Controls from a table, with noise. The noise is a hash of the seed, the world, the period and the
// actuator, so it depends on neither the batch nor on how steps are split into launches.

// One round of the PCG generator (O'Neill 2014), used as a hash.
FN uint scramble(uint x) {
    uint state = x * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

// Uniform in (-1, 1).
FN float control_noise(int period, int control) {
    uint bits = scramble(args.controls.seed_low ^ scramble(args.controls.seed_high));
    bits = scramble(scramble(scramble(bits + uint(world())) + uint(period)) + uint(control));
    const float steps = 8388608.0f;  // 2^23
    return (2.0f * float(bits >> 9u) + 1.0f - steps) * (1.0f / steps);
}

// Sets ctrl for `step`. `row` is the row that was in force a step earlier.
FN void follow_control_table(int step, REF(int) row) {
    bool changed = args.controls.row_count > 0 && (step == args.first_step || step % args.controls.noise_period == 0);
    while (row + 1 < args.controls.row_count && args.controls.starts.at[row + 1] <= step) {
        ++row;
        changed = true;
    }

    int period = step / args.controls.noise_period;
    int first = row * args.controls.row_stride + world() * args.controls.world_stride;
    FOR_EACH(i, 0, changed ? MODEL.nu : 0) {
        CTRL(i) = args.controls.values.at[first + i] + args.controls.noise * control_noise(period, i);
    }
    end_stage();
}
