/* First-order absorbing border (Mur 1981) on the tangential H [A/m] half a cell outside a wall:
 *   ghost = inside_old + k (inside - ghost_old),   k = (v dt - d) / (v dt + d).
 * Touches only its own cell of each port; the node binds `inside` to the neighbour across the wall. */
WEFT_BODY(mur)
{
    const lanes now = LOAD(inside);
    const lanes outside = LOAD(previous) + LOAD(coefficient) * (now - LOAD(ghost));
    STORE(ghost, outside);
    STORE(previous, now);
}
