# `make check-coverage` runs the placebo and the positive control at full size, in a few minutes.

.PHONY: check-coverage

check-coverage: all
	@PATH='$(abspath $(BUILD))/bin':"$$PATH" python3 tests/bench/coverage.py
