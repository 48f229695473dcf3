def pytest_addoption(parser):
    parser.addoption("--trine", action="append", help="a trine program to test; may be repeated")
