// Models of other versions of MuJoCo, made by editing one of ours. tests/python/test_versions.py runs the real ones.
#include <gmock/gmock.h>

#include "physics/import/import.h"
#include "tests/support/scene.h"
#include "trine/detail/mujoco_arrays.h"

namespace trine::test {
namespace {

using physics::translate;
using testing::HasSubstr;

class Versions : public testing::Test {
protected:
    [[nodiscard]] std::string refusal() const {
        try {
            physics::import_model(translate(given));
        } catch (const InputError& error) {
            return error.what();
        }
        return "";
    }

    detail::ModelArrays given = detail::arrays_of(*Oracle(ScratchFile(R"(<mujoco><worldbody><body>
        <joint name="knee"/><geom name="shin" size=".1" margin=".5" gap=".125"/>
      </body></worldbody></mujoco>)")
                                                              .path)
                                                       .m);
};

TEST_F(Versions, OneTooOldIsNamed) {
    given.version = 337;
    EXPECT_THAT(refusal(), HasSubstr("MuJoCo 3.3.7, and Trine needs 3.6.0"));
}

TEST_F(Versions, OldMarginsLoseTheirGaps) {
    EXPECT_EQ(translate(given)["geom_margin"](), 0.5);
    given.version = 3'008'001;
    EXPECT_EQ(translate(given)["geom_margin"](), 0.375);
}

TEST_F(Versions, KindsAndFlagsAreMatchedByName) {
    given.arrays["geom_type"].values = {double(given.enums["mjGEOM_BOX"] = 40)};
    given.arrays["opt.disableflags"].values = {double(given.enums["mjDSBL_GRAVITY"] = 1 << 25)};
    EXPECT_EQ(translate(given)["geom_type"].integer(), mjGEOM_BOX);
    EXPECT_EQ(translate(given).count("opt.disableflags"), mjDSBL_GRAVITY);
}

TEST_F(Versions, FutureKindsAndFlagsAreRefusedByName) {
    given.arrays["geom_type"].values = {double(given.enums["mjGEOM_TORUS"] = 40)};
    given.arrays["opt.enableflags"].values = {double(given.enums["mjENBL_HEAT"] = 1 << 25)};
    EXPECT_THAT(refusal(), HasSubstr("mjGEOM_TORUS: geom 'shin'"));
    EXPECT_THAT(refusal(), HasSubstr("mjENBL_HEAT: <option>"));
}

TEST_F(Versions, FutureQuantitiesAreRefusedOnlyIfUsed) {
    given.quantities.emplace_back("dof_backlash");
    for (const double value : {0.0, 0.1}) {
        given.arrays["dof_backlash"] = given.arrays["opt.buoyancy"] = {{value}};
        given.arrays["geom_friction"] = {{1, 0, 0, value}, 4};
        EXPECT_EQ(refusal().empty(), value == 0);
    }
    EXPECT_THAT(refusal(), HasSubstr("dof_backlash: joint 'knee'"));
    EXPECT_THAT(refusal(), HasSubstr("opt.buoyancy: <option>"));
    EXPECT_THAT(refusal(), HasSubstr("column 3 of geom_friction: geom 'shin'"));
}

TEST_F(Versions, ArraysThatShrankOrVanishedAreNamed) {
    given.arrays.erase("body_mass");
    EXPECT_THAT(refusal(), HasSubstr("no array 'body_mass'"));
    given.arrays["geom_friction"] = {{1, 0}, 2};
    EXPECT_THAT(refusal(), HasSubstr("geom_friction has 2 columns"));
}

}  // namespace
}  // namespace trine::test
