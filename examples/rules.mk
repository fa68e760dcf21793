# `make check-cluster` runs a study on a one-node Slurm, which it starts and stops. It needs root,
# and Debian's slurmctld, slurmd, slurm-client and munge.
.PHONY: check-cluster
check-cluster: all
	@BUILD='$(abspath $(BUILD))' bats tests/cluster/slurm.bats

# The example of the public sampling interface, which sees none of the library's own headers.
test-programs: $(BUILD)/examples/draw_corpus

$(BUILD)/obj/examples/draw_corpus.o: ALL_CPPFLAGS = -Iinclude $(CPPFLAGS)
$(BUILD)/examples/draw_corpus: $(BUILD)/obj/examples/draw_corpus.o $(LIBPFSA)
	$(call say,LD)
	@mkdir -p $(@D)
	$(Q)$(LINK)
