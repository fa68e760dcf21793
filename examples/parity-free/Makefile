# Parity and free: one topology, many weightings, and both rules at each of its three loops.
SIZE ?= smoke

ifeq ($(SIZE),smoke)
OBSERVED = 12
INTERVENED = 2
STRINGS = 10
EXACTLY = 3,10
IN_STRINGS = 2,5
TRAIN = --width 8 --layers 1 --max-epochs 2 --valid 5
MEASURE = --prefixes 5
SHARDS ?= 3
else ifeq ($(SIZE),small)
OBSERVED = 200
INTERVENED = 30
STRINGS = 100
EXACTLY = 10,50,250
IN_STRINGS = 5,20,50
else ifeq ($(SIZE),paper)
OBSERVED = 200
INTERVENED = 80
STRINGS = 500
EXACTLY = 30,100,300,1000,3000
IN_STRINGS = 10,30,100,200,350
TRAIN = --repeat 10
else
$(error SIZE must be smoke, small or paper)
endif

# The first weightings are the same whatever their number, so both arms share them.
AUTOMATA = pfsa-gen --family parity-free --max-mean-length 20 --weights
BINS = $(AUTOMATA) $(INTERVENED) | binpush --event state:even --event state:odd --event state:free
CORPORA = $(BINS) | cdraw --strings $(STRINGS) --exactly $(EXACTLY) && \
	$(BINS) | cdraw --strings $(STRINGS) --in-strings $(IN_STRINGS) && \
	$(AUTOMATA) $(OBSERVED) | cdraw --strings $(STRINGS)

include ../study.mk
