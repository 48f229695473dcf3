// Contact sensors. Each matches the contacts between two sets of shapes, and fills its slots with the first, the
// deepest or the strongest of them; or fills one slot with their net wrench. A slot's normal points from the sensor's
// first set to its second, and its force acts on the second.
#ifndef TRINE_PHYSICS_SENSORS_CONTACT_SENSORS_H
#define TRINE_PHYSICS_SENSORS_CONTACT_SENSORS_H

#include "physics/constraint/contact_frame.h"
#include "physics/sensors/rays.h"
#include "physics/step/arena.h"
#include "physics/step/store.h"

FN bool is_in_filter(ContactFilter side, int shape, int body) {
    return body >= side.first_body && body < side.end_body && (side.shape == NONE || side.shape == shape);
}

// 1 if the contact matches with its shapes in the sensor's order, -1 if it does in reverse, and otherwise 0. A contact
// that is beyond its margin matches only if it pushes.
FN float match_contact(ContactSensor sensor, int c) {
    Pair pair = CONTACT(c).pair;
    int a = BOUND(pair.a).body, b = BOUND(pair.b).body;
    bool in_order = is_in_filter(sensor.first, pair.a, a) && is_in_filter(sensor.second, pair.b, b);
    if (!in_order && !(is_in_filter(sensor.first, pair.b, b) && is_in_filter(sensor.second, pair.a, a))) return 0.0f;
    if (CONTACT(c).violation >= 0.0f && !(normal_force(c) > 0.0f)) return 0.0f;
    if (sensor.zone != NONE && !is_inside_site(CONTACT(c).position, sensor.zone)) return 0.0f;
    return in_order ? 1.0f : -1.0f;
}

FN float contact_distance(int c) { return CONTACT(c).violation + PAIR_PARAMETERS(CONTACT(c).pair).margin; }

struct ContactSlot {
    float found, distance;
    Spatial wrench;
    vec3 position, normal, tangent;
};

FN void write_slot(ContactSensor sensor, int at, ContactSlot slot) {
    NO_UNROLL for (int waiting = sensor.data; waiting != 0; waiting &= waiting - 1) {
        int item = waiting & -waiting;
        if (item == DATA_FOUND || item == DATA_DISTANCE) {
            DATA(sensordata, at++) = item == DATA_FOUND ? slot.found : slot.distance;
            continue;
        }
        vec3 of_wrench = item == DATA_FORCE ? slot.wrench.linear : slot.wrench.angular;
        vec3 of_frame = item == DATA_NORMAL ? slot.normal : slot.tangent;
        STORE_VEC3(sensordata, at, item <= DATA_TORQUE ? of_wrench : item == DATA_POSITION ? slot.position : of_frame);
        at += 3;
    }
}

// Reversing the normal and the first tangent keeps the second tangent, and reverses the wrench.
FN void describe_match(int c, float side, REF(ContactSlot) slot) {
    mat3 axes = contact_axes(c);
    vec3 signs = vec3(1.0f, 1.0f, side);
    slot.wrench = times(spatial(signs, signs), local_contact_wrench(c));
    slot.distance = contact_distance(c);
    slot.position = CONTACT(c).position;
    slot.normal = side * axes[0];
    slot.tangent = side * axes[1];
}

// Where a match stands in the sensor's order. Its index breaks a tie.
struct MatchRank {
    float key;
    int contact;
};

FN bool comes_before(MatchRank a, MatchRank b) { return a.key < b.key || (a.key == b.key && a.contact < b.contact); }

FN MatchRank rank_of(ContactSensor sensor, int c) {
    MatchRank rank = {0.0f, c};
    if (sensor.reduce == REDUCE_MIN_DISTANCE) rank.key = contact_distance(c);
    if (sensor.reduce == REDUCE_MAX_FORCE) rank.key = -squared(local_contact_wrench(c).linear);
    return rank;
}

// The sum of some wrenches in world axes, about the first one's point, and of their points, weighted by their forces.
struct NetWrench {
    Spatial sum;
    vec3 origin, moment;
    float weight;
};

FN void add_to_net(int c, float side, bool is_first, REF(NetWrench) net) {
    if (is_first) net.origin = CONTACT(c).position;
    Spatial wrench = contact_wrench(c);
    vec3 arm = CONTACT(c).position - net.origin;
    net.sum = add_scaled(net.sum, side, shift_force(wrench, arm));
    net.moment += length(wrench.linear) * arm;
    net.weight += length(wrench.linear);
}

// It is taken about the centroid, and its frame is the world's.
FN void describe_net(NetWrench net, REF(ContactSlot) slot) {
    vec3 centre = net.weight > 0.0f ? net.moment / net.weight : -net.origin;
    slot.wrench = shift_force(net.sum, -centre);
    slot.position = net.origin + centre;
    slot.normal = unit_axis(0);
    slot.tangent = unit_axis(1);
}

// Each slot takes one pass over the contacts, which finds the match that comes next after the last slot's.
FN void read_contact_sensor(ContactSensor sensor, int contacts) {
    MatchRank last = {-UNBOUNDED, NONE};
    FOR_RANGE(s, 0, sensor.slots) {
        MatchRank next = {UNBOUNDED, NONE};
        NetWrench net = {zero_spatial(), vec3(0.0f), vec3(0.0f), 0.0f};
        float matches = 0.0f, next_side = 0.0f;
        FOR_RANGE(c, 0, last.key < UNBOUNDED ? contacts : 0) {
            float side = match_contact(sensor, c);
            if (side == 0.0f) continue;
            if (sensor.reduce == REDUCE_NET_FORCE) add_to_net(c, side, matches == 0.0f, net);
            matches += 1.0f;
            MatchRank rank = rank_of(sensor, c);
            if (!comes_before(last, rank) || !comes_before(rank, next)) continue;
            next = rank;
            next_side = side;
        }

        ContactSlot slot = {
            next.contact != NONE ? matches : 0.0f, 0.0f, zero_spatial(), vec3(0.0f), vec3(0.0f), vec3(0.0f)};
        if (next.contact != NONE && sensor.reduce == REDUCE_NET_FORCE) {
            describe_net(net, slot);
            next.key = UNBOUNDED;
        } else if (next.contact != NONE) {
            describe_match(next.contact, next_side, slot);
        }
        write_slot(sensor, sensor.address + s * sensor.slot_size, slot);
        last = next;
    }
}

#endif
