// The model fields as kernels read them, in MuJoCo's own layout. A field that the model's flags disable reads as zero.
#ifndef TRINE_PHYSICS_TABLES_MODEL_FIELDS_H
#define TRINE_PHYSICS_TABLES_MODEL_FIELDS_H

#include "compute/dialect/types.h"
#include "physics/include/trine/detail/field_table.h"

BEGIN_KERNEL_TYPES

#define MODEL_FIELD_POINTER(name, type, rows, columns, unit, sign, scaled_with, description) CONST_PTR(type) name;
#define MODEL_FIELD_STRIDE(name, type, rows, columns, unit, sign, scaled_with, description) int name;
#define MODEL_FIELD_TALLY(name, type, rows, columns, unit, sign, scaled_with, description) +1  // NOLINT

CONST int MODEL_FIELD_COUNT = 0 TRINE_MODEL_FIELDS(MODEL_FIELD_TALLY);

// From one world's values to the next one's. Zero where all worlds share them.
struct FieldStrides {
    TRINE_MODEL_FIELDS(MODEL_FIELD_STRIDE)
    int unused[2 - MODEL_FIELD_COUNT % 2];  // pads to a multiple of 8 bytes
};

struct ModelFields {
    TRINE_MODEL_FIELDS(MODEL_FIELD_POINTER)
    FieldStrides strides;
};

END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN vec3 vector_at(CONST_PTR(float) values, int i) { return vec3(values.at[i], values.at[i + 1], values.at[i + 2]); }

// MuJoCo puts the scalar part first, and kernels put it last.
FN vec4 quaternion_at(CONST_PTR(float) values, int i) { return vec4(vector_at(values, i + 1), values.at[i]); }

// This world's element i of a field, and the vector or quaternion that starts there. The kernel must have args.fields
// and world().
#define FIELD_INDEX(name, i) (world() * args.fields.strides.name + (i))
#define FIELD(name, i) args.fields.name.at[FIELD_INDEX(name, i)]
#define FIELD_VEC3(name, i) vector_at(args.fields.name, FIELD_INDEX(name, i))
#define FIELD_QUATERNION(name, i) quaternion_at(args.fields.name, FIELD_INDEX(name, i))
#endif

#endif
