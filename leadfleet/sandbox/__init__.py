"""Made-up company sites and a stand-in for the Messages API, for the demo, tests and benchmarks.

Both are real loopback servers, reached through the ordinary settings.
"""
