# Reads what `ptxas -v` said of the kernel, and fails unless it fits each of `targets`. Every card
# since sm_75 gives a block 65,536 registers and 48 KiB of static shared memory.
BEGIN { threads = 512; max_registers = 65536 / threads; max_shared = 48 * 1024; max_stack = 512 }

function before(words) {
    return match($0, "[0-9]+ " words) ? substr($0, RSTART, RLENGTH) + 0 : 0
}

/Compiling entry function/ { target = $NF; gsub(/'/, "", target) }
/bytes stack frame/ { stack[target] += before("bytes stack frame") }
/Used [0-9]+ registers/ { registers[target] = before("registers"); shared[target] = before("bytes smem") }

END {
    count = split(targets, wanted, " ")
    for (i = 1; i <= count; i++) {
        t = wanted[i]
        fits = registers[t] > 0 && registers[t] <= max_registers && shared[t] > 0 &&
               shared[t] <= max_shared && stack[t] <= max_stack
        printf "%-7s %3d of %d registers, %5d of %d bytes shared, %3d of %d bytes of stack: %s\n", t,
               registers[t], max_registers, shared[t], max_shared, stack[t], max_stack,
               fits ? "fits" : "DOES NOT FIT"
        failed += !fits
    }
    exit failed || !count
}
