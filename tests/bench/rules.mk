# `make bench` runs each tests/bench/bench_NAME.c in turn, and `make bench-NAME` runs one.
# They are linked with the other C files of this folder. Run them on a quiet machine.

BENCH_SOURCES := $(wildcard tests/bench/bench_*.c)
BENCH_NAMES := $(patsubst tests/bench/bench_%.c,%,$(BENCH_SOURCES))
BENCHES := $(addprefix $(BUILD)/bench/bench_,$(BENCH_NAMES))
LIBBENCH := $(BUILD)/lib/libbench.a
RUN_BENCH = PATH='$(abspath $(BUILD))/bin':"$$PATH" OPENBLAS_NUM_THREADS=1

.PHONY: bench bench-programs $(addprefix bench-,$(BENCH_NAMES))

$(LIBBENCH): $(call objects,$(filter-out $(BENCH_SOURCES),$(wildcard tests/bench/*.c)))
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BENCHES): $(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(LIBBENCH) $(LIBPFSA)
	$(call say,LD)
	@mkdir -p $(@D)
	$(Q)$(LINK)

bench-programs: all $(BENCHES)

$(addprefix bench-,$(BENCH_NAMES)): bench-%: $(BUILD)/bench/bench_% all
	@$(RUN_BENCH) $<

bench: bench-programs
	@for bench in $(BENCHES); do $(RUN_BENCH) $$bench || exit; done
