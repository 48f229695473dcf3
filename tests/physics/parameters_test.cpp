// A world with its own parameters must move as a model that was written with them.
#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using namespace physics;

const char* const sledge = R"(<mujoco><option integrator="implicitfast"/><worldbody>
    <geom type="plane" size="0 0 1" friction=".1"/><geom type="box" size=".1 .1 .1" pos="1 0 .1"/>
    <body pos="0 0 .06"><freejoint/><geom type="box" size=".1 .1 .05" friction=".3"/><geom size=".04" pos=".12 0 0" friction=".3"/>
      <site name="eye" zaxis="1 0 0"/>
      <body pos="0 0 .1"><joint name="vane" damping=".05"/><geom type="capsule" size=".01" fromto="0 0 0 .1 0 0"/></body>
    </body></worldbody>
    <actuator><position joint="vane" kp=".2" kv=".01"/></actuator><sensor><rangefinder site="eye"/></sensor>
    <keyframe><key name="start" qvel="1 0 0 0 0 0 0" ctrl="1"/></keyframe></mujoco>)";

class Randomised : public PhysicsTest {
protected:
    Eigen::VectorXd outcome(const Model& model, const Parameters& parameters, int count, int world) {
        Worlds worlds(model, *queue, {.count = count}, parameters);
        worlds.reset(model.keyframe("start"));
        worlds.step(100);
        worlds.forward();
        Eigen::VectorXd result(model.qpos.size() + 1);
        result << to_vector(worlds.read(Field::qpos)).reshaped(model.qpos.size(), count).col(world),
            worlds.read(Field::sensordata)[world];
        return result;
    }
};

ON_EVERY_BACKEND(Randomised);

TEST_P(Randomised, EachParameterActsInItsOwnWorldAlone) {
    const ModelArrays nominal = compile_file(ScratchFile(sledge).path);
    const Model model = import_model(nominal);
    const Eigen::VectorXd unchanged = outcome(model, {}, 1, 0);
    using enum ModelField;  // tests/python/test_warp_model.py compares every field with MuJoCo
    for (const ModelField each : {gravity, body_mass, body_inertia, dof_damping, geom_size, geom_friction,
                                  actuator_gainprm, actuator_biasprm}) {
        const FieldInfo& field = field_info(each);
        const std::string name(field.name);
        ModelArrays changed = nominal;
        std::vector<double>& values = changed.arrays.at(array_name(field)).values;
        std::vector<float> both(values.begin(), values.end());
        for (double& value : values) both.push_back(float(value *= 1.6));

        const Eigen::VectorXd expected = outcome(import_model(changed), {}, 1, 0);
        EXPECT_GT((expected - unchanged).norm(), 2e-4) << name;
        EXPECT_LT((outcome(model, {{name, both}}, 2, 1) - expected).norm(), 1e-5) << name;
        EXPECT_LT((outcome(model, {{name, both}}, 2, 0) - unchanged).norm(), 1e-5) << name;
    }
}

TEST_P(Randomised, BadValuesAreNamed) {
    const Model model = load_xml(sledge);
    const auto with = [&](const Parameters& parameters) {
        return [&, parameters] { Worlds(model, *queue, {.count = 2}, parameters); };
    };
    EXPECT_THAT(with({{"mass", {1}}}), throws<InputError>("no parameter 'mass'"));
    EXPECT_THAT(with({{"gravity", {0, 0, 1}}}), throws<InputError>("3 values for each of 2 worlds"));
    EXPECT_THAT(with({{"body_mass", {0, 1, 1, 0, -1, 1}}}), throws<InputError>("is -1 in world 1"));
    EXPECT_THAT(with({{"geom_size", std::vector<float>(30)}}), throws<InputError>("positive for geom 'geom1'"));
}

}  // namespace
}  // namespace trine::test
