// Reading models: the formats, the names, and what is refused.
#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using namespace physics;
using testing::ElementsAre;

std::string arm_with(const std::string& more) {
    return R"(<mujoco><worldbody><body name="arm"><joint name="knee"/><geom name="shin" size=".1"/><site name="tip"/>
        <body name="hand" pos="1 0 0"><joint type="slide"/><geom name="palm" size=".1"/></body></body></worldbody>)" +
           more + "</mujoco>";
}

TEST(Import, AMissingFeatureIsNamedWithItsElement) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {R"(<option><flag sleep="enable"/></option>)", "the sleep flag"},
        {R"(<tendon><fixed name="cord" stiffness="1 2"><joint joint="knee" coef="1"/></fixed></tendon>)",
         "tendon 'cord'"},
        {R"(<actuator><general name="odd" joint="knee" gaintype="user"/></actuator>)",
         "the user gain type: actuator 'odd'"},
        {R"(<sensor><clock name="late" delay=".1" nsample="9"/><clock delay=".1" nsample="9"/></sensor>)",
         "sensor 'late' and 1 more"},
        {R"(<worldbody><flexcomp name="rope" type="grid" count="3 1 1" spacing=".1 .1 .1" dim="1"/></worldbody>)",
         "flex bodies: flex 'rope'"}};
    for (const auto& refusal : cases) {
        EXPECT_THAT([&] { load_xml(arm_with(refusal.first)); }, throws<InputError>(refusal.second));
    }
}

TEST(Import, AContactModeNamesWhatItLacks) {
    const Model unequal = load_xml(arm_with(R"(<contact><pair geom1="shin" geom2="palm" friction="1 2"/></contact>)"));
    EXPECT_EQ(resolve_solver_options(solver_options(), unequal).mode, kernel::MODE_MUJOCO);
    EXPECT_THAT([&] { resolve_solver_options(solver_options({.sweeps = 8}), unequal); },
                throws<InputError>("two tangents"));
    const Model exact = load_xml(arm_with(R"(<option><flag diagexact="enable"/></option>)"));
    EXPECT_THAT([&] { resolve_solver_options(solver_options(), exact); }, throws<InputError>("diagexact"));
    EXPECT_EQ(resolve_solver_options(solver_options({.sweeps = 8}), exact).mode, kernel::MODE_ANCHORED);
}

TEST(Import, ABadFileIsAnErrorThatSaysWhy) {
    EXPECT_THAT([] { load_file("no/such.xml"); }, throws<InputError>("No such file"));
    EXPECT_THAT([] { load_xml("<mujoco><worldbody>"); }, throws<InputError>("XML"));
    EXPECT_THAT([] { load_xml(arm_with("<actuator><motor joint='hip'/></actuator>")); }, throws<InputError>("hip"));
    EXPECT_THAT([] { load_file(ScratchFile("not a model", ".mjb").path); }, throws<InputError>(".mjb"));
    EXPECT_THAT([] { (void)load_xml(arm_with("<keyframe><key name='up'/></keyframe>")).keyframe("down"); },
                throws<InputError>("the model has up"));
}

TEST(Import, EveryColumnHasANameAndAUnit) {
    const Model model =
        load_xml(arm_with(R"(<actuator><position name="servo" joint="knee"/><motor joint="knee"/></actuator>
        <sensor><gyro name="spin" site="tip"/></sensor>)"));
    EXPECT_THAT(model.qpos.names, ElementsAre("knee", "joint1"));
    EXPECT_THAT(model.qvel.units, ElementsAre("rad/s", "m/s"));
    EXPECT_THAT(model.ctrl.names, ElementsAre("servo", "actuator1"));
    EXPECT_THAT(model.ctrl.units, ElementsAre("rad", "N m"));
    EXPECT_THAT(model.sensordata.names, ElementsAre("spin.x", "spin.y", "spin.z"));
}

TEST(Import, ReadsUrdf) {
    const ScratchFile file(R"(<robot name="r"><link name="base"/>
        <link name="arm"><inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="hip" type="continuous"><parent link="base"/><child link="arm"/></joint></robot>)",
                           ".urdf");
    const Model model = load_file(file.path);
    EXPECT_THAT(model.qpos.names, ElementsAre("hip"));
    EXPECT_EQ(model.inertials.back().mass, 2);
}

TEST(Import, ReadsMjb) {
    const ScratchFile binary("", ".mjb");
    mj_saveModel(Oracle(ScratchFile(arm_with("")).path).m, binary.path.c_str(), nullptr, 0);
    EXPECT_THAT(load_file(binary.path).qpos.names, ElementsAre("knee", "joint1"));
}

TEST(Import, AnUnnamedJointTakesNoOtherJointsLabel) {
    const Model model = load_xml(R"(<mujoco><worldbody>
        <body><joint name="joint1"/><joint axis="1 0 0"/><geom size="1"/></body></worldbody></mujoco>)");
    EXPECT_THAT(model.qpos.names, ::testing::ElementsAre("joint1", "joint1_"));
}

}  // namespace
}  // namespace trine::test
