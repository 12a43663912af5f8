/* omega_j Y_lm(u_j): the angular half of every projector's weights. One item for each ray j. */
WEFT_ITEM(directions)
{
    real4 values[HARMONICS];
    harmonics_of((real4)(AT(ray, 0)), (real4)(AT(ray, 1)), (real4)(AT(ray, 2)), values);
    for (int n = 0; n < HARMONICS; n++)
        AT(harmonics, n) = AT(ray, 3) * values[n].x;
}
