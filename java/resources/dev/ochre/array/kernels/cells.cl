// An exclusive scan of CELLS totals in local memory, in order and with three barriers. The cells form rows, each of
// which one work-item scans. A spare cell after each row keeps those work-items on different banks.
#if GROUP > 1

#define ROWS 32
#define ROW (CELLS / ROWS)
#define CELL(j) ((j) + (j) / ROW)
#define ROW_TOTALS (CELLS + ROWS)
#define ROW_STARTS (ROW_TOTALS + ROWS)
#define ALL_CELLS (ROW_STARTS + ROWS)
#define CELL_SPACE (ALL_CELLS + 1)

// Afterwards cells[ALL_CELLS] is the total. A work-item may refill the cells that it alone reads, with no barrier.
INLINE void scan_cells(local Total* cells, Total nothing) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM < ROWS) {
        Total running = nothing;
        EACH(k, ROW) {
            Total next = cells[ITEM * (ROW + 1) + k];
            cells[ITEM * (ROW + 1) + k] = running;
            running = combine(running, next);
        }
        cells[ROW_TOTALS + ITEM] = running;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM == 0) {
        Total running = nothing;
        EACH(row, ROWS) {
            Total next = cells[ROW_TOTALS + row];
            cells[ROW_STARTS + row] = running;
            running = combine(running, next);
        }
        cells[ALL_CELLS] = running;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE Total before_cell(local const Total* cells, uint j) {
    return combine(cells[ROW_STARTS + j / ROW], cells[CELL(j)]);
}

#endif
