/* Facts on a trial's automaton, and the tables `info`, `parts` and `latents`.
 *
 * info.states, info.symbols, info.arcs   integers: how many, reachable or not
 * info.deterministic  boolean
 * info.unambiguous    text: yes, no or unknown
 * info.sequential     text: likewise
 * info.mean_length    float: symbols a string; nil if the linear solve is past its limit
 * info.entropy        float: nats a string; nil likewise, and unless the automaton is unambiguous
 * info.visits         <f8 [states]: expected visits in one string; nil likewise
 * info.witness        map, where a verdict is no; else nil:
 *   text              text: the witness in words
 *   string            list of texts: the symbols that two paths read
 *   paths             list of two lists of texts: their states
 *   loop_at, ratio    integer and float, against sequentiality: both paths loop from that position
 *                     to their ends, and the first one's loop weighs `ratio` times the second's
 *
 * latents             list of lists of texts: item N holds the states, of the automaton that
 *                     pfsa-biseq replaced, in the latent zN */
#ifndef PFSA_IO_INFO_H
#define PFSA_IO_INFO_H

#include "fsa/biseq.h"
#include "fsa/structure.h"
#include "io/field.h"

/* Sets `info`. `visits` may be NULL. Borrows from it and from fsa. */
void pfsa_trial_set_info(pfsa_arena *arena, pfsa_value *trial, const pfsa_fsa *fsa,
                         const pfsa_structure *structure, const double *visits);

/* Sets `latents`, given the automaton that was decomposed. Borrows from it. */
void pfsa_trial_set_latents(pfsa_arena *arena, pfsa_value *trial, const pfsa_fsa *fsa,
                            const pfsa_biseq *biseq);

#endif
