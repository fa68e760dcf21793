/* What the files behind cli/cli.h share. */
#ifndef PFSA_CLI_LOOP_H
#define PFSA_CLI_LOOP_H

#include "base/pool.h"
#include "cli/cli.h"
#include "cli/writer.h"

/* Every pfsa_cli is the first member of one of these. */
typedef struct pfsa_loop {
    pfsa_cli cli;
    const pfsa_program *program;
    pfsa_value recorded; /* the options of the `source` record */
    pfsa_value tags;
    pfsa_writer *writer; /* NULL unless the program writes a stream */
    pfsa_pool *pool;
} pfsa_loop;

/* Makes the pool that runs jobs and gives their records to the writer. */
PFSA_MUST_USE pfsa_status pfsa_loop_start_pool(pfsa_loop *loop, pfsa_error *err);

/* An item with an empty record, in an arena of its own. */
PFSA_MUST_USE pfsa_status pfsa_item_new(pfsa_loop *loop, pfsa_item **item, pfsa_error *err);

/* Ends the serial use of an item. It is freed once its submitted jobs have ended. */
void pfsa_item_end(pfsa_item *item);

/* Sends an item's record on as it is, in its turn, but for the tags of an estimate. */
PFSA_MUST_USE pfsa_status pfsa_item_pass(pfsa_item *item, pfsa_error *err);

/* Reads every input, and calls the program on each record. */
PFSA_MUST_USE pfsa_status pfsa_loop_read(pfsa_loop *loop, pfsa_error *err);

static inline int pfsa_exit_status(pfsa_status status) {
    return status == PFSA_OK ? 0 : status == PFSA_EUSAGE ? 2 : 1;
}

#endif
