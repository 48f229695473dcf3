#include <gmock/gmock.h>

/// Tells CTest when no test could run, as for a backend that this machine lacks.
int main(int count, char** arguments) {
    constexpr int all_skipped = 77;
    ::testing::InitGoogleMock(&count, arguments);
    if (RUN_ALL_TESTS() != 0) return 1;
    const ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
    return tests.successful_test_count() == 0 && tests.skipped_test_count() > 0 ? all_skipped : 0;
}
