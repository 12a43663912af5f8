/* One term of the Fourier sums on a face:   sum += field * phasor,
 * for E [V/m] on the face and for H [A/m] on either side of it. The fields are real, so a cell holds the real
 * or the imaginary part at one frequency, and its phasor is cos(w t) or -sin(w t). Touches only its own cell.
 */
WEFT_BODY(face_sums)
{
    STORE(e_sum, LOAD(e_sum) + LOAD(e) * LOAD(e_phasor));
    STORE(h_below_sum, LOAD(h_below_sum) + LOAD(h_below) * LOAD(h_phasor));
    STORE(h_above_sum, LOAD(h_above_sum) + LOAD(h_above) * LOAD(h_phasor));
}
