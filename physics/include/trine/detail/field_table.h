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
//   unit          one for all columns, or one for each. "A or B" is B for a rotational row, "" is the row's own,
//                 and "/s" is that per second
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
    X(xfrc_applied, float, nbody,       6, TRINE_FORCE_FIRST, TRINE_FORCE_FIRST_UNITS, \
      input, none, "Force and torque applied at each body's centre of mass, in world axes") \
    X(eq_active,    int,   neq,         1, "",        "1",        input,  none,        "Whether each equality acts")

// Column names and units that are long, or that several fields share.
#define TRINE_MATRIX "xx,xy,xz,yx,yy,yz,zx,zy,zz"
#define TRINE_MOTION "angular.x,angular.y,angular.z,linear.x,linear.y,linear.z"
#define TRINE_VELOCITY_UNITS "rad/s,rad/s,rad/s,m/s,m/s,m/s"
#define TRINE_ACCELERATION_UNITS "rad/s^2,rad/s^2,rad/s^2,m/s^2,m/s^2,m/s^2"
#define TRINE_TORQUE_FIRST "torque.x,torque.y,torque.z,force.x,force.y,force.z"
#define TRINE_TORQUE_FIRST_UNITS "N m,N m,N m,N,N,N"
#define TRINE_FORCE_FIRST "force.x,force.y,force.z,torque.x,torque.y,torque.z"
#define TRINE_FORCE_FIRST_UNITS "N,N,N,N m,N m,N m"
#define TRINE_FRICTION "slide1,slide2,spin,roll1,roll2"
#define TRINE_CONTACT "geom1,geom2,dist,pos.x,pos.y,pos.z,normal.x,normal.y,normal.z," TRINE_FORCE_FIRST
#define TRINE_CONTACT_UNITS "1,1,m,m,m,m,1,1,1," TRINE_FORCE_FIRST_UNITS

// The step writes the stages `sensors` and `body_poses`, and physics/outputs/ the others.
#define TRINE_OUTPUT_FIELDS(X) \
    X(sensordata,            float, nsensordata, 1,  "",                  "",                       output, sensors,      "Sensor readings") \
    X(xpos,                  float, nbody,       3,  "x,y,z",             "m",                      output, body_poses,   "Positions of body frames") \
    X(xquat,                 float, nbody,       4,  "w,x,y,z",           "1",                      output, body_poses,   "Orientations of body frames") \
    X(contacts,              float, nconmax,     15, TRINE_CONTACT,       TRINE_CONTACT_UNITS,      output, constraints,  "Contacts in world axes, with the force and torque on geom2. Unused rows have geoms of -1") \
    X(ncon,                  int,   1,           1,  "",                  "1",                      output, constraints,  "Number of contacts") \
    X(site_xpos,             float, nsite,       3,  "x,y,z",             "m",                      output, frame_poses,  "Positions of sites") \
    X(site_xmat,             float, nsite,       9,  TRINE_MATRIX,        "1",                      output, frame_poses,  "Orientations of sites") \
    X(xmat,                  float, nbody,       9,  TRINE_MATRIX,        "1",                      output, frame_poses,  "Orientations of body frames, as matrices") \
    X(xipos,                 float, nbody,       3,  "x,y,z",             "m",                      output, frame_poses,  "Centres of mass") \
    X(ximat,                 float, nbody,       9,  TRINE_MATRIX,        "1",                      output, frame_poses,  "Orientations of principal axes") \
    X(xanchor,               float, njnt,        3,  "x,y,z",             "m",                      output, frame_poses,  "Anchors of joints") \
    X(xaxis,                 float, njnt,        3,  "x,y,z",             "1",                      output, frame_poses,  "Axes of joints") \
    X(geom_xpos,             float, ngeom,       3,  "x,y,z",             "m",                      output, frame_poses,  "Positions of geoms") \
    X(geom_xmat,             float, ngeom,       9,  TRINE_MATRIX,        "1",                      output, frame_poses,  "Orientations of geoms") \
    X(cam_xpos,              float, ncam,        3,  "x,y,z",             "m",                      output, frame_poses,  "Positions of cameras") \
    X(cam_xmat,              float, ncam,        9,  TRINE_MATRIX,        "1",                      output, frame_poses,  "Orientations of cameras") \
    X(light_xpos,            float, nlight,      3,  "x,y,z",             "m",                      output, frame_poses,  "Positions of lights") \
    X(light_xdir,            float, nlight,      3,  "x,y,z",             "1",                      output, frame_poses,  "Directions of lights") \
    X(subtree_com,           float, nbody,       3,  "x,y,z",             "m",                      output, frame_poses,  "Centres of mass of subtrees") \
    X(ten_length,            float, ntendon,     1,  "",                  "m",                      output, frame_poses,  "Lengths of tendons") \
    X(cdof,                  float, nv,          6,  TRINE_MOTION,        "1",                      output, velocities,   "The cvel that a unit qvel gives") \
    X(cvel,                  float, nbody,       6,  TRINE_MOTION,        TRINE_VELOCITY_UNITS,     output, velocities,   "Spatial velocities, at the subtree_com of the body's root") \
    X(subtree_linvel,        float, nbody,       3,  "x,y,z",             "m/s",                    output, velocities,   "Velocities of subtree_com") \
    X(subtree_angmom,        float, nbody,       3,  "x,y,z",             "N m s",                  output, velocities,   "Angular momenta about subtree_com") \
    X(ten_velocity,          float, ntendon,     1,  "",                  "m/s",                    output, velocities,   "Velocities of tendons") \
    X(energy,                float, 1,           2,  "potential,kinetic", "J",                      output, velocities,   "Potential and kinetic energy") \
    X(actuator_length,       float, nactuator,   1,  "",                  "m or rad",               output, forces,       "Lengths of transmissions") \
    X(actuator_velocity,     float, nactuator,   1,  "",                  "m/s or rad/s",           output, forces,       "Velocities of transmissions") \
    X(actuator_force,        float, nactuator,   1,  "",                  "N or N m",               output, forces,       "Forces of actuators") \
    X(act_dot,               float, na,          1,  "",                  "/s",                     output, forces,       "Rates of activations") \
    X(qfrc_actuator,         float, nv,          1,  "",                  "N or N m",               output, forces,       "Generalised forces of actuators") \
    X(qfrc_bias,             float, nv,          1,  "",                  "N or N m",               output, forces,       "Coriolis, centrifugal and gravitational forces") \
    X(qfrc_spring,           float, nv,          1,  "",                  "N or N m",               output, forces,       "Forces of springs") \
    X(qfrc_damper,           float, nv,          1,  "",                  "N or N m",               output, forces,       "Forces of dampers") \
    X(qfrc_gravcomp,         float, nv,          1,  "",                  "N or N m",               output, forces,       "Gravity compensation") \
    X(qfrc_fluid,            float, nv,          1,  "",                  "N or N m",               output, forces,       "Forces of the fluid") \
    X(qfrc_passive,          float, nv,          1,  "",                  "N or N m",               output, forces,       "All passive forces") \
    X(qfrc_smooth,           float, nv,          1,  "",                  "N or N m",               output, forces,       "All forces but those of constraints") \
    X(qacc_smooth,           float, nv,          1,  "",                  "m/s^2 or rad/s^2",       output, forces,       "Accelerations without constraints. The mode anchored lacks them") \
    X(qfrc_constraint,       float, nv,          1,  "",                  "N or N m",               output, constraints,  "Forces of constraints") \
    X(qacc,                  float, nv,          1,  "",                  "m/s^2 or rad/s^2",       output, constraints,  "Generalised accelerations") \
    X(cacc,                  float, nbody,       6,  TRINE_MOTION,        TRINE_ACCELERATION_UNITS, output, constraints,  "Spatial accelerations less gravity, as cvel") \
    X(cfrc_int,              float, nbody,       6,  TRINE_TORQUE_FIRST,  TRINE_TORQUE_FIRST_UNITS, output, constraints,  "Wrenches from parents, about the same point") \
    X(cfrc_ext,              float, nbody,       6,  TRINE_TORQUE_FIRST,  TRINE_TORQUE_FIRST_UNITS, output, constraints,  "External wrenches, about the same point") \
    X(nacon,                 int,   1,           1,  "",                  "1",                      output, contact_list, "Number of contacts in all worlds together") \
    X(contact_worldid,       int,   nconmax,     1,  "",                  "1",                      output, contact_list, "Worlds of contacts") \
    X(contact_geom,          int,   nconmax,     2,  "geom1,geom2",       "1",                      output, contact_list, "Geoms of contacts") \
    X(contact_dim,           int,   nconmax,     1,  "",                  "1",                      output, contact_list, "Their condim") \
    X(contact_dist,          float, nconmax,     1,  "",                  "m",                      output, contact_list, "Their signed distances") \
    X(contact_includemargin, float, nconmax,     1,  "",                  "m",                      output, contact_list, "The distances below which they act") \
    X(contact_pos,           float, nconmax,     3,  "x,y,z",             "m",                      output, contact_list, "Their positions") \
    X(contact_frame,         float, nconmax,     9,  TRINE_MATRIX,        "1",                      output, contact_list, "Their normals and two tangents, as rows") \
    X(contact_friction,      float, nconmax,     5,  TRINE_FRICTION,      "1,1,m,m,m",              output, contact_list, "Their friction coefficients") \
    X(contact_force,         float, nconmax,     6,  TRINE_FORCE_FIRST,   TRINE_FORCE_FIRST_UNITS,  output, contact_list, "Their forces and torques on geom2, in their frames")

// Model fields, which may differ between worlds: X(name, type, rows, columns, unit, sign, scaled_with, description)
//
//   sign         any, nonnegative or positive
//   scaled_with  the field that randomise() scales by the same factors, or ""
//
// A field with 1 row is a member of mjOption, and any other of mjModel. Kernels read a field as FIELD(name, i), or from
// a table that physics/update/ fills from it.
#define TRINE_MODEL_FIELDS(X) \
    X(gravity,             float, 1,         3,  "m/s^2",          any,         "",                 "Gravitational acceleration") \
    X(wind,                float, 1,         3,  "m/s",            any,         "",                 "Velocity of the fluid") \
    X(magnetic,            float, 1,         3,  "G",              any,         "",                 "Magnetic flux density") \
    X(density,             float, 1,         1,  "kg/m^3",         nonnegative, "",                 "Density of the fluid") \
    X(viscosity,           float, 1,         1,  "Pa s",           nonnegative, "",                 "Viscosity of the fluid") \
    X(impratio,            float, 1,         1,  "1",              positive,    "",                 "Ratio of frictional to normal impedance") \
    X(tolerance,           float, 1,         1,  "1",              nonnegative, "",                 "Tolerance of the solver") \
    X(qpos0,               float, nq,        1,  "",               any,         "",                 "The reference configuration") \
    X(qpos_spring,         float, nq,        1,  "",               any,         "",                 "The configuration in which springs are relaxed") \
    X(body_pos,            float, nbody,     3,  "m",              any,         "",                 "Positions in the parent") \
    X(body_quat,           float, nbody,     4,  "1",              any,         "",                 "Orientations in the parent") \
    X(body_ipos,           float, nbody,     3,  "m",              any,         "",                 "Centres of mass") \
    X(body_iquat,          float, nbody,     4,  "1",              any,         "",                 "Orientations of principal axes") \
    X(body_mass,           float, nbody,     1,  "kg",             nonnegative, "body_inertia",     "Masses") \
    X(body_inertia,        float, nbody,     3,  "kg m^2",         nonnegative, "",                 "Principal moments of inertia") \
    X(body_gravcomp,       float, nbody,     1,  "1",              any,         "",                 "Fractions of weight that are compensated") \
    X(jnt_stiffness,       float, njnt,      1,  "N/m or N m/rad", any,         "",                 "Joint stiffness") \
    X(jnt_range,           float, njnt,      2,  "m or rad",       any,         "",                 "Ranges of limited joints") \
    X(jnt_actfrcrange,     float, njnt,      2,  "N or N m",       any,         "",                 "Ranges of actuator force, where it is limited") \
    X(dof_damping,         float, nv,        1,  "N s/m or N m s", nonnegative, "",                 "Joint damping") \
    X(dof_armature,        float, nv,        1,  "kg or kg m^2",   nonnegative, "",                 "Armature") \
    X(dof_frictionloss,    float, nv,        1,  "N or N m",       nonnegative, "",                 "Dry friction") \
    X(geom_pos,            float, ngeom,     3,  "m",              any,         "",                 "Positions of geoms") \
    X(geom_quat,           float, ngeom,     4,  "1",              any,         "",                 "Orientations of geoms") \
    X(geom_size,           float, ngeom,     3,  "m",              nonnegative, "",                 "Sizes of primitive geoms") \
    X(geom_friction,       float, ngeom,     3,  "1,m,m",          nonnegative, "",                 "Sliding, torsional and rolling friction") \
    X(geom_dataid,         int,   ngeom,     1,  "1",              any,         "",                 "Meshes of mesh geoms. With -1 the geom is absent") \
    X(geom_matid,          int,   ngeom,     1,  "1",              any,         "",                 "Materials, or -1") \
    X(geom_rgba,           float, ngeom,     4,  "1",              nonnegative, "",                 "Colours") \
    X(site_pos,            float, nsite,     3,  "m",              any,         "",                 "Positions of sites") \
    X(site_quat,           float, nsite,     4,  "1",              any,         "",                 "Orientations of sites") \
    X(pair_friction,       float, npair,     5,  "1,1,m,m,m",      nonnegative, "",                 "Friction of explicit pairs") \
    X(eq_data,             float, neq,       11, "",               any,         "",                 "Anchors, poses and coefficients of equalities") \
    X(tendon_stiffness,    float, ntendon,   1,  "N/m",            any,         "",                 "Tendon stiffness") \
    X(tendon_damping,      float, ntendon,   1,  "N s/m",          nonnegative, "",                 "Tendon damping") \
    X(tendon_armature,     float, ntendon,   1,  "kg",             nonnegative, "",                 "Tendon armature") \
    X(tendon_frictionloss, float, ntendon,   1,  "N",              nonnegative, "",                 "Dry friction of tendons") \
    X(tendon_lengthspring, float, ntendon,   2,  "m",              any,         "",                 "Lengths between which the spring is relaxed") \
    X(tendon_range,        float, ntendon,   2,  "m",              any,         "",                 "Ranges of limited tendons") \
    X(tendon_actfrcrange,  float, ntendon,   2,  "N",              any,         "",                 "Ranges of actuator force, where it is limited") \
    X(actuator_gainprm,    float, nactuator, 10, "",               any,         "actuator_biasprm", "Actuator gain parameters") \
    X(actuator_biasprm,    float, nactuator, 10, "",               any,         "",                 "Actuator bias parameters") \
    X(actuator_forcerange, float, nactuator, 2,  "N or N m",       any,         "",                 "Ranges of force, where it is limited") \
    X(cam_pos,             float, ncam,      3,  "m",              any,         "",                 "Positions of cameras") \
    X(cam_quat,            float, ncam,      4,  "1",              any,         "",                 "Orientations of cameras") \
    X(cam_fovy,            float, ncam,      1,  "degrees",        positive,    "",                 "Vertical fields of view") \
    X(cam_intrinsic,       float, ncam,      4,  "m",              any,         "",                 "Focal lengths and principal points") \
    X(light_pos,           float, nlight,    3,  "m",              any,         "",                 "Positions of lights") \
    X(light_dir,           float, nlight,    3,  "1",              any,         "",                 "Directions of lights") \
    X(light_ambient,       float, nlight,    3,  "1",              nonnegative, "",                 "Ambient colours") \
    X(light_diffuse,       float, nlight,    3,  "1",              nonnegative, "",                 "Diffuse colours") \
    X(light_specular,      float, nlight,    3,  "1",              nonnegative, "",                 "Specular colours") \
    X(light_attenuation,   float, nlight,    3,  "1,1/m,1/m^2",    nonnegative, "",                 "Constant, linear and quadratic attenuation") \
    X(light_cutoff,        float, nlight,    1,  "degrees",        nonnegative, "",                 "Half angles of spot lights") \
    X(light_exponent,      float, nlight,    1,  "1",              nonnegative, "",                 "Exponents of spot lights") \
    X(mat_rgba,            float, nmat,      4,  "1",              nonnegative, "",                 "Colours of materials") \
    X(mat_emission,        float, nmat,      1,  "1",              nonnegative, "",                 "Emission") \
    X(mat_specular,        float, nmat,      1,  "1",              nonnegative, "",                 "Specular reflection") \
    X(mat_shininess,       float, nmat,      1,  "1",              nonnegative, "",                 "Shininess") \
    X(mat_texrepeat,       float, nmat,      2,  "1",              any,         "",                 "Repetitions of textures") \
    X(mat_texid,           int,   nmat,      10, "1",              any,         "",                 "Textures by role, or -1") \
    TRINE_CONSTANT_FIELDS(X)

// The model fields that set_const computes from the others. It also moves the second anchor of each connect.
#define TRINE_CONSTANT_FIELDS(X) \
    X(body_subtreemass,  float, nbody,     1, "kg",              nonnegative, "", "Masses of subtrees") \
    X(body_invweight0,   float, nbody,     2, "1/kg,1/(kg m^2)", nonnegative, "", "Mean inverse inertias in qpos0") \
    X(dof_invweight0,    float, nv,        1, "",                nonnegative, "", "Inverse inertias of dofs in qpos0") \
    X(tendon_invweight0, float, ntendon,   1, "1/kg",            nonnegative, "", "Inverse inertias of tendons in qpos0") \
    X(tendon_length0,    float, ntendon,   1, "m",               any,         "", "Lengths of tendons in qpos0") \
    X(actuator_acc0,     float, nactuator, 1, "",                nonnegative, "", "Accelerations from a unit force in qpos0") \
    X(cam_pos0,          float, ncam,      3, "m",               any,         "", "Offsets of cameras from their bodies in qpos0") \
    X(cam_poscom0,       float, ncam,      3, "m",               any,         "", "The same, from subtree_com") \
    X(cam_mat0,          float, ncam,      9, "1",               any,         "", "Orientations of cameras in qpos0") \
    X(light_pos0,        float, nlight,    3, "m",               any,         "", "Offsets of lights from their bodies in qpos0") \
    X(light_poscom0,     float, nlight,    3, "m",               any,         "", "The same, from subtree_com") \
    X(light_dir0,        float, nlight,    3, "1",               any,         "", "Directions of lights in qpos0")

// clang-format on
#endif
