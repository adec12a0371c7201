// c = a * b, for row-major n x n matrices; n is a multiple of TILE and DEPTH.
//
// TILE     a work-group computes a TILE x TILE block of c
// DEPTH    how many columns of a, and rows of b, it holds in local memory at once
// ROWS     a thread computes this many rows of that block...
// COLUMNS  ...each one vector of this width: 2, 4, 8 or 16

#define THREADS_X (TILE / COLUMNS)
#define THREADS_Y (TILE / ROWS)

// Two steps, so that COLUMNS is expanded before it is joined.
#define JOIN(a, b) a##b
#define WITH_WIDTH(name, width) JOIN(name, width)
typedef WITH_WIDTH(float, COLUMNS) strip;

kernel __attribute__((reqd_work_group_size(THREADS_X, THREADS_Y, 1)))
void matmul(int n, global const float *a, global const strip *b, global strip *c) {
    local float a_tile[TILE][DEPTH];
    local strip b_tile[DEPTH][THREADS_X];

    const int x = get_local_id(0), y = get_local_id(1);
    const int top = get_group_id(1) * TILE, left = get_group_id(0) * THREADS_X;
    const int strips = n / COLUMNS;

    // Loops over the sums are unrolled, so that the sums stay in registers.
    strip sums[ROWS];
    #pragma unroll
    for (int row = 0; row < ROWS; row++) {
        sums[row] = 0.0f;
    }

    for (int start = 0; start < n; start += DEPTH) {
        // Neighbouring threads read neighbouring addresses, so that a GPU merges the reads.
        for (int i = y * THREADS_X + x; i < TILE * DEPTH; i += THREADS_X * THREADS_Y) {
            a_tile[i / DEPTH][i % DEPTH] = a[(top + i / DEPTH) * n + start + i % DEPTH];
        }
        for (int k = y; k < DEPTH; k += THREADS_Y) {
            b_tile[k][x] = b[(start + k) * strips + left + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        #pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            #pragma unroll
            for (int row = 0; row < ROWS; row++) {
                sums[row] += a_tile[y * ROWS + row][k] * b_tile[k][x];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    #pragma unroll
    for (int row = 0; row < ROWS; row++) {
        c[(top + y * ROWS + row) * strips + left + x] = sums[row];
    }
}
