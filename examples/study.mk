# The rules of a causal study. A study's Makefile sets CORPORA, a shell command that writes its
# corpora, and then includes this file. pfsa-studies(7) describes the variables and the targets:
#
#   make plan       count the models and estimate the core-hours
#   make            train, measure, and write estimates.tsv and the figures into $(OUT)
#   make parallel   the same, with the shards run by GNU parallel
#   make slurm      submit the unfinished shards as a job array; then run make
#   make clean      remove $(OUT), and keep the trained models

ARCH ?= lstm,transformer
DEVICE ?= cpu
CACHE ?= cache
OUT ?= out/$(or $(SIZE),study)$(if $(filter-out lstm$(comma)transformer,$(ARCH)),-$(ARCH))
# Every shard draws all the corpora, which costs nothing beside training a network on a CPU.
# A GPU is best filled by one lmtrain, which picks its own number of workers.
ON_GPU = $(filter cuda,$(DEVICE))
SHARDS ?= $(if $(ON_GPU),1,$(if $(filter counts ngram,$(ARCH)),2,16))
THREADS ?= $(if $(filter -j%,$(MAKEFLAGS))$(filter parallel slurm,$(MAKECMDGOALS)),1)
EPOCHS ?= 80
VERSUS ?= $(if $(findstring $(comma),$(ARCH)),$(firstword $(subst $(comma), ,$(ARCH))))
FIGURES ?= means delta
PLOT_delta ?= --y delta

ifndef CORPORA
$(error set CORPORA to a command that writes the corpora, before including study.mk)
endif

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
export PATH := $(PATH):$(abspath $(HERE)../build/bin)
comma := ,
space := $() $()
quote = '$(subst ','\'',$1)'

# Shards lie in a folder named by all that they depend on, files included, so a change of settings
# never meets a stale one. Models are cached by their own ids, and outlive such a change.
LEARN = --arch $(ARCH) $(TRAIN)
INPUTS += $(wildcard $(CORPORA) $(TRAIN))
KEY := $(shell { printf '%s\n' $(call quote,$(CORPORA) $(LEARN) $(MEASURE) $(SHARDS)); \
	cksum $(INPUTS) 2>/dev/null </dev/null; } | cksum | tr ' ' -)
WORK := $(OUT)/shards/$(KEY)
NUMBERS := $(shell seq 0 $$(($(SHARDS) - 1)))
$(if $(NUMBERS),,$(error SHARDS must be a number above 0))
SHARD_FILES := $(NUMBERS:%=$(WORK)/%.msgpack.zst)
UNFINISHED = $(patsubst $(WORK)/%.msgpack.zst,%,$(filter-out $(wildcard $(SHARD_FILES)),$(SHARD_FILES)))
RESULTS := $(OUT)/estimates.tsv $(FIGURES:%=$(OUT)/%.svg)

# What make, GNU parallel and Slurm all run. A shard takes its name only if every program succeeded.
define SCRIPT
#!/usr/bin/env bash
set -e -o pipefail
cd $(call quote,$(CURDIR))
PATH=$(call quote,$(PATH))
shard=$${1:-$$SLURM_ARRAY_TASK_ID} threads=$(THREADS)
[ $$# = 1 ] || threads=$${SLURM_CPUS_PER_TASK:-$$threads}
part=$(WORK)/$$shard.$$HOSTNAME.$$$$.part
trap 'rm -f "$$part"' EXIT
{ $(CORPORA); } |
    pfsa-select --shard "$$shard/$(SHARDS)" |
    lmtrain $(LEARN) --device $(DEVICE) $(CACHE:%=--cache %) $(if $(ON_GPU),,$${threads:+-j "$$threads"}) |
    kldecomp $(MEASURE) $${threads:+-j "$$threads"} -z -o "$$part"
mv "$$part" "$(WORK)/$$shard.msgpack.zst"
endef

.PHONY: all plan parallel slurm clean FORCE
.DELETE_ON_ERROR:

all: $(RESULTS)

$(WORK)/shard.sh: export TEXT = $(SCRIPT)
$(WORK)/shard.sh: FORCE | $(OUT)/settings
	@mkdir -p $(@D) && printenv TEXT >$@.$$$$ && chmod +x $@.$$$$ && mv $@.$$$$ $@

$(SHARD_FILES): $(WORK)/%.msgpack.zst: | $(WORK)/shard.sh
	$(WORK)/shard.sh $*

# Rewritten only when it would differ; the results of the old settings then go.
$(OUT)/settings: export TEXT = $(KEY) $(VERSUS) $(ESTIMATE) $(PLOT) $(foreach f,$(FIGURES),$f $(PLOT_$f))
$(OUT)/settings: FORCE
	@mkdir -p $(@D); [ "$$TEXT" = "$$(cat $@ 2>/dev/null)" ] || \
		{ rm -f $(RESULTS) $(OUT)/estimates.msgpack; printenv TEXT >$@; }

$(OUT)/estimates.msgpack: $(SHARD_FILES) $(OUT)/settings
	causal-agg $(VERSUS:%=--versus %) $(ESTIMATE) -o $@ $(SHARD_FILES)

$(OUT)/estimates.tsv: $(OUT)/estimates.msgpack
	pfsa-export -o $@ $<

$(OUT)/%.svg: $(OUT)/estimates.msgpack
	causal-plot $(PLOT) $(PLOT_$*) -o $@ $<

plan:
	@$(HERE)plan.sh $(call quote,$(CORPORA)) $(call quote,$(ARCH)) $(EPOCHS) \
		$(call quote,$(TRAIN)) $(call quote,$(MEASURE)) $(call quote,$(CACHE))

# Both ask the files which shards are unfinished: a job log would count a failed job as done.
parallel: $(WORK)/shard.sh
	$(if $(UNFINISHED),parallel $(PARALLEL_FLAGS) $(call quote,$(abspath $<)) ::: $(UNFINISHED))
	@$(MAKE) --no-print-directory -f $(firstword $(MAKEFILE_LIST)) all

slurm: $(WORK)/shard.sh
	$(if $(UNFINISHED),sbatch --job-name=$(call quote,$(notdir $(CURDIR))) \
		--array=$(subst $(space),$(comma),$(UNFINISHED)) --output=$(WORK)/%a.log \
		$(SBATCH_FLAGS) $<,@echo 'Every shard is finished: run make.')

clean:
	rm -rf $(RESULTS) $(addprefix $(OUT)/,estimates.msgpack settings shards)
