# Across topologies: random automata, with a state and a symbol picked at random in each.
SIZE ?= smoke

ifeq ($(SIZE),smoke)
OBSERVED = 4
INTERVENED = 2
WEIGHTS = 1
STRINGS = 10
STATE_LEVELS = 1,3
SYMBOL_LEVELS = 5,15
TRAIN = --width 8 --layers 1 --max-epochs 2 --valid 5
MEASURE = --prefixes 2
SHARDS ?= 3
else ifeq ($(SIZE),small)
OBSERVED = 80
INTERVENED = 30
WEIGHTS = 1
STRINGS = 200
STATE_LEVELS = 3,20,150
SYMBOL_LEVELS = 100,300,900
TRAIN = --params 32000
MEASURE = --prefixes 50
else ifeq ($(SIZE),paper)
OBSERVED = 1000
INTERVENED = 100
WEIGHTS = 10
STRINGS = 2000
STATE_LEVELS = 10,30,100,300,1000,3000
SYMBOL_LEVELS = 100,300,1000,3000,10000
else
$(error SIZE must be smoke, small or paper)
endif

AUTOMATA = pfsa-gen --states 50 --symbols 10 --topologies
BINS = $(AUTOMATA) $(INTERVENED) --weights $(WEIGHTS) | binpush --event
CORPORA = $(BINS) 'state:?1' | cdraw --strings $(STRINGS) --exactly $(STATE_LEVELS) && \
	$(BINS) 'symbol:?1' | cdraw --strings $(STRINGS) --exactly $(SYMBOL_LEVELS) && \
	$(AUTOMATA) $(OBSERVED) | cdraw --strings $(STRINGS)
ESTIMATE = --pool events

include ../study.mk
