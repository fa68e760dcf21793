# `make check-cluster` runs a study on a one-node Slurm, which it starts and stops. It needs root,
# and Debian's slurmctld, slurmd, slurm-client and munge.
.PHONY: check-cluster
check-cluster: all
	@BUILD='$(abspath $(BUILD))' bats tests/cluster/slurm.bats
