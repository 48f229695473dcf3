// The table of fields: the only list of their names, types, shapes and units. The Field enumeration, State, the
// kernels' arguments, allocation, reset, checkpoints, recording, --inputs, Python and docs/fields.md all expand it.
// It holds only macros, so that kernels can include it as GLSL.
#ifndef TRINE_DETAIL_FIELD_TABLE_H
#define TRINE_DETAIL_FIELD_TABLE_H
// clang-format off

// Data fields: X(name, type, rows, columns, column_names, unit, role, stage, description)
//
// One world's shape is [rows, columns], without any axis that is given as 1.
//   type          float or int
//   rows          1, or one of MuJoCo's sizes. rows_of() in physics/fields.cpp lists them
//   column_names  separated by commas
//   unit          one for all columns, or one for each. "A or B" is B for a rotational row, and "" is the row's own
//   role, stage   see Role and Stage in <trine/fields.h>. The role decides whether the field is writable
//
// A new field goes at the end of the last list, so that the others keep their values in the Field enumeration.
#define TRINE_DATA_FIELDS(X) \
    X(time,         float, 1,           1, "",        "s",        state,  integration, "Simulation time") \
    TRINE_STATE_FIELDS(X) \
    TRINE_OUTPUT_FIELDS(X)

// The vectors of a State.
#define TRINE_STATE_FIELDS(X) \
    X(qpos,         float, nq,          1, "",        "",         state,  integration, "Generalised positions") \
    X(qvel,         float, nv,          1, "",        "",         state,  integration, "Generalised velocities") \
    X(act,          float, na,          1, "",        "",         state,  integration, "Actuator activations") \
    X(ctrl,         float, nu,          1, "",        "",         input,  none,        "Actuator controls") \
    X(mocap_pos,    float, nmocap,      3, "x,y,z",   "m",        input,  none,        "Positions of mocap bodies") \
    X(mocap_quat,   float, nmocap,      4, "w,x,y,z", "1",        input,  none,        "Orientations of mocap bodies") \
    X(qfrc_applied, float, nv,          1, "",        "N or N m", input,  none,        "Applied generalised forces") \
    X(xfrc_applied, float, nbody,       6, "force.x,force.y,force.z,torque.x,torque.y,torque.z", "N,N,N,N m,N m,N m", \
      input, none, "Force and torque applied at each body's centre of mass, in world axes") \
    X(eq_active,    int,   neq,         1, "",        "1",        input,  none,        "Whether each equality acts")

// physics/step/outputs.h writes these, but for sensordata.
#define TRINE_OUTPUT_FIELDS(X) \
    X(sensordata,   float, nsensordata, 1, "",        "",         output, sensors,     "Sensor readings") \
    X(xpos,         float, nbody,       3, "x,y,z",   "m",        output, body_poses,  "Positions of body frames") \
    X(xquat,        float, nbody,       4, "w,x,y,z", "1",        output, body_poses,  "Orientations of body frames") \
    X(contacts,     float, nconmax,    15, \
      "geom1,geom2,dist,pos.x,pos.y,pos.z,normal.x,normal.y,normal.z,force.x,force.y,force.z,torque.x,torque.y,torque.z", \
      "1,1,m,m,m,m,1,1,1,N,N,N,N m,N m,N m", output, constraints, \
      "Contacts in world axes, with the force and torque on geom2. Unused rows have geoms of -1") \
    X(ncon,         int,   1,           1, "",        "1",        output, constraints, "Number of contacts") \
    X(site_xpos,    float, nsite,       3, "x,y,z",   "m",        output, frame_poses, "Positions of sites")

// Model fields, which may differ between worlds: X(name, type, rows, columns, unit, sign, scaled_with, description)
//
//   sign         any, or nonnegative
//   scaled_with  the field that randomise() scales by the same factors, or ""
//
// A field with 1 row is a member of mjOption, and any other of mjModel.
// For each one, set_<name>() in physics/parameters.cpp copies a world's values into the tables that kernels read.
#define TRINE_MODEL_FIELDS(X) \
    X(gravity,          float, 1,     3, "m/s^2",            any,         "",                 "Gravitational acceleration") \
    X(body_mass,        float, nbody, 1, "kg",               nonnegative, "body_inertia",     "Masses") \
    X(body_inertia,     float, nbody, 3, "kg m^2",           nonnegative, "",                 "Principal moments of inertia") \
    X(dof_damping,      float, nv,    1, "N s/m or N m s",   nonnegative, "",                 "Joint damping") \
    X(actuator_gainprm, float, nu,   10, "",                 any,         "actuator_biasprm", "Actuator gain parameters") \
    X(actuator_biasprm, float, nu,   10, "",                 any,         "",                 "Actuator bias parameters") \
    X(geom_friction,    float, ngeom, 3, "1,m,m",            nonnegative, "",                 "Sliding, torsional and rolling friction") \
    X(geom_size,        float, ngeom, 3, "m",                nonnegative, "",                 "Sizes of primitive geoms")

// clang-format on
#endif
