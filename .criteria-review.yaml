# The example shop and the test fixtures hold scenarios too, but not this project's own.
exclude: [examples, tests]
tests: ["tests/journeys/test_*.py"]
