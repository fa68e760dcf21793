# The CUDA back end, which only lmtrain and the tests link. It is built where nvcc is found, unless
# CUDA=0. Without it, absent.c stands in for the runtime and the kernel.

NVCC ?= nvcc
ifeq ($(origin CUDA),undefined)
CUDA := $(if $(shell command -v $(NVCC)),1,0)
endif
LIBCARD := $(BUILD)/lib/libcard.a
CARD_OBJECTS := $(call objects,$(addprefix lib/ops/cuda/,card.c queue.c store.c))
KERNEL_OBJECT := $(BUILD)/obj/lib/ops/cuda/kernel.o

.PHONY: check-ptxas

ifeq ($(CUDA),0)
CARD_OBJECTS += $(call objects,lib/ops/cuda/absent.c)

check-ptxas:
	@echo 'check-ptxas: this build has no CUDA back end; it needs nvcc on the PATH' >&2; exit 1
else
CARD_OBJECTS += $(call objects,lib/ops/cuda/runtime.c) $(KERNEL_OBJECT)
# Code for a card also runs on the later ones of its generation, and any other compiles the PTX.
CUDA_TARGETS ?= $(filter sm_75 sm_80 sm_90 sm_100 sm_120,$(shell $(NVCC) --list-gpu-code))
# Where nvcc itself finds CUDA's headers or libraries.
nvcc_paths = $(NVCC) --dryrun -x cu /dev/null 2>&1 | sed -n 's/^.. $1=//p' | tr -d '"'
CUDA_INCLUDES = $(call once,CUDA_INCLUDES,$(call nvcc_paths,INCLUDES) | sed 's/-I/-isystem /g')
CUDA_LIBS = $(call once,CUDA_LIBS,$(call nvcc_paths,LIBRARIES); echo -lcudart_static -lrt)

$(BUILD)/obj/lib/ops/cuda/runtime.o tidy/lib/ops/cuda/runtime.c: FILE_FLAGS = $(CUDA_INCLUDES)

# The host's part needs nothing of C++'s library. What ptxas reports is kept for check-ptxas.
$(KERNEL_OBJECT): lib/ops/cuda/kernel.cu
	$(call say,NVCC)
	@mkdir -p $(@D)
	$(Q)$(NVCC) -Iinclude -Ilib -O2 -ftz=true $(if $(WERROR),-Werror all-warnings) $(NVCCFLAGS) \
		-arch=compute_75 $(addprefix -code=,$(CUDA_TARGETS) compute_75) -Xptxas -v \
		-Xcompiler -fPIC,-fno-exceptions,-fno-threadsafe-statics -MMD -MP -c -o $@ $< \
		2>$(@:.o=.log) || { cat $(@:.o=.log) >&2; exit 1; }

check-ptxas: $(KERNEL_OBJECT) $(BUILD)/bin/lmtrain
	@awk -v targets='$(CUDA_TARGETS)' -f tests/cuda/ptxas.awk $(KERNEL_OBJECT:.o=.log)
endif

# The last build's setting, so that changing it links again.
CUDA_SETTING := $(BUILD)/obj/cuda-setting
ifneq ($(shell cat $(CUDA_SETTING) 2>/dev/null),$(CUDA))
.PHONY: $(CUDA_SETTING)
endif
$(CUDA_SETTING):
	@mkdir -p $(@D)
	@echo '$(CUDA)' >$@

$(LIBCARD): $(CARD_OBJECTS) $(CUDA_SETTING)
	$(call say,AR)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcs $@ $(CARD_OBJECTS)

$(BUILD)/bin/lmtrain: $(LIBCARD)
$(BUILD)/bin/lmtrain: FILE_LIBS += $(LIBPFSA) $(CUDA_LIBS)
