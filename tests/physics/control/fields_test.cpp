// The table of fields, and outputs that are computed only on request.
#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

/// Sites on the world, on a mocap body, on a chain of joints and on a free body that rests on the floor.
constexpr std::string_view sites_xml = R"(<mujoco><worldbody>
    <geom type="plane" size="0 0 1"/><site name="fixed" pos="1 2 3"/>
    <body name="mark" mocap="true" pos="0 1 1"><site name="marked" pos=".1 0 .2"/></body>
    <body pos="0 0 2" euler="10 0 30"><joint type="ball"/><geom size=".1" pos=".2 0 0"/>
      <body pos=".5 0 0"><joint name="reach" type="slide" axis="1 0 0"/><geom size=".1"/>
        <site name="tip" pos=".1 .2 .3" euler="0 40 0"/></body></body>
    <body pos="3 0 .099"><freejoint/><geom type="box" size=".1 .1 .1"/><site name="corner" pos=".1 .1 .1"/></body>
  </worldbody><sensor><jointpos joint="reach"/></sensor></mujoco>)";

class Fields : public PublicTest {
protected:
    const ScratchFile file{std::string(sites_xml)};
    const Model model{file.path};
};

ON_EVERY_BACKEND(Fields);

TEST_P(Fields, SitePositionsAreMuJoCosInWorldsThatDiffer) {
    const Oracle oracle(file.path);
    std::vector<physics::Keyframe> states = random_states(oracle.imported(), 3);
    Worlds worlds(model, {.count = 3, .simulation = simulation()});
    for (int world = 0; world < 3; ++world) {
        states[world].mocap_pos[0] = float(world);
        worlds.restore(physics::state_of(states[world]), std::array{world});
    }
    ASSERT_EQ(worlds.shape(Field::site_xpos), (std::vector{4, 3}));

    const auto expect_mujocos = [&](int steps) {
        const Matrix positions = worlds.read(Field::site_xpos);
        EXPECT_GT((positions.row(0) - positions.row(1)).norm(), 1);
        for (int world = 0; world < 3; ++world) {
            oracle.set(states[world]);
            mj_forward(oracle.m, oracle.d);
            for (int step = 0; step < steps; ++step) mj_step(oracle.m, oracle.d);
            // The free body, whose site is last, may touch the floor, and contact models differ.
            const int compared = steps == 0 ? 12 : 9;
            const Eigen::VectorXd ours = positions.row(world).head(compared).cast<double>();
            EXPECT_LT(relative_error(ours, to_vector(oracle.d->site_xpos, compared)), 1e-6) << world << ' ' << steps;
        }
    };
    expect_mujocos(0);
    worlds.step(10);
    expect_mujocos(10);
}

TEST_P(Fields, AnOutputThatNobodyReadsHasNoMemoryAndNoLaunch) {
    physics::Worlds worlds(load_file(file.path), *queue);
    queue->time_kernels(true);
    worlds.forward();
    EXPECT_THAT(queue->take_kernel_times(), testing::IsEmpty());
    worlds.step(2, physics::Outputs::all);
    for (const Field field : physics::all_fields)
        EXPECT_EQ(worlds.is_allocated(field), field_info(field).role != Role::output) << field_info(field).name;

    worlds.request(Field::site_xpos);
    worlds.forward();
    EXPECT_TRUE(queue->kernel_times().contains("forward"));
    EXPECT_TRUE(worlds.is_allocated(Field::site_xpos));
    EXPECT_FALSE(worlds.is_allocated(Field::xpos));
}

TEST_P(Fields, TheFirstReadOfAnOutputChangesNoOther) {
    Worlds worlds(model, {.simulation = simulation()});
    worlds.step(20);
    const Matrix xpos = worlds.read(Field::xpos), sensordata = worlds.read(Field::sensordata);
    EXPECT_FALSE(worlds.is_requested(Field::site_xpos));
    EXPECT_EQ(worlds.read(Field::site_xpos)(2), 3);
    EXPECT_TRUE(worlds.is_requested(Field::site_xpos));
    EXPECT_EQ(worlds.read(Field::xpos), xpos);
    EXPECT_EQ(worlds.read(Field::sensordata), sensordata);
    worlds.forward();
    EXPECT_NE(worlds.read(Field::xpos), xpos);
}

TEST_P(Fields, AFieldMayHoldIntegers) {
    physics::Worlds worlds(load_file(file.path), *queue, {.count = 2});
    std::vector<float> qpos = worlds.read(Field::qpos);
    qpos[qpos.size() - 5] = 1;  // lifts the second world's box
    worlds.write(Field::qpos, qpos);
    EXPECT_EQ(queue->download(worlds.buffer<int>(Field::ncon)), (std::vector{4, 0}));
    EXPECT_EQ(worlds.read(Field::ncon), (std::vector<float>{4, 0}));

    Worlds public_worlds(model, {.simulation = simulation()});
    EXPECT_THAT([&] { (void)public_worlds.device_data(Field::ncon); }, throws<InputError>("ncon holds integers"));
}

TEST_P(Fields, TeamsThatShareAWorldWriteEveryOutput) {
    const physics::Model tables = load_file(file.path);
    const std::vector<Field> every(physics::all_fields.begin(), physics::all_fields.end());
    physics::Worlds one(tables, *queue, {.outputs = every, .spread = true, .teams_per_world = 1});
    physics::Worlds three(tables, *queue, {.outputs = every, .spread = true, .teams_per_world = 3});
    for (physics::Worlds* worlds : {&one, &three}) worlds->step(3, physics::Outputs::all);
    for (const Field field : every) EXPECT_EQ(three.read(field), one.read(field)) << field_info(field).name;
    EXPECT_EQ(three.read(Field::ncon)[0], 4);
}

TEST(FieldTable, ShapesAreMuJoCosAndEveryColumnHasANameAndAUnit) {
    const ScratchFile file{std::string(arm_xml)};
    const physics::ModelArrays arrays = physics::compile_file(file.path);
    const physics::Model model = import_model(arrays);
    for (const FieldInfo& field : model_fields)
        EXPECT_EQ(element_count(field, model), std::ssize(arrays[physics::array_name(field)].values)) << field.name;

    constexpr int max_contacts = 7;
    for (const FieldInfo& field : data_fields) {
        SCOPED_TRACE(field.name);
        EXPECT_EQ(field_info(field_named(field.name)).name, field.name);
        if (field.rows != "1" && field.rows != "nconmax") {
            EXPECT_EQ(rows_of(field, model).count, arrays.count(std::string(field.rows)));
        }
        const std::vector<int> shape = shape_of(field, model, max_contacts);
        const physics::Labels labels = last_axis_labels(field, model, max_contacts);
        EXPECT_THAT(labels.names, testing::SizeIs(shape.empty() ? 1 : shape.back()));
        EXPECT_THAT(labels.units, testing::SizeIs(labels.names.size()));
        EXPECT_THAT(labels.units, testing::Each(testing::Ne("")));
    }
    EXPECT_THAT(last_axis_labels(field_info(Field::qfrc_applied), model).units,
                testing::ElementsAre("N m", "N m", "N", "N", "N", "N m", "N m", "N m"));
    EXPECT_THAT([] { field_named("speed"); }, throws<InputError>("no field 'speed'; the fields are time, qpos"));
}

}  // namespace
}  // namespace trine::test
