/* The real spherical harmonics of four unit vectors, up to l = 4: orthonormal, with the Condon-Shortley sign.
 * Those of l start at l * l, in the order m = 0, 1, -1, 2, -2, ... The compiler drops those that are not used. */
INLINE void harmonics_of(real4 x, real4 y, real4 z, real4 *out)
{
    /* (x + iy)^m */
    const real4 x2 = x * x - y * y, y2 = 2.0 * x * y;
    const real4 x3 = x2 * x - y2 * y, y3 = x2 * y + y2 * x;
    const real4 x4 = x3 * x - y3 * y, y4 = x3 * y + y3 * x;
    const real4 zz = z * z;
#define BOTH_SIGNS(index, factor, re, im) out[index] = (factor) * re, out[index + 1] = (factor) * im
    out[0] = 0.28209479177387814;
    out[1] = 0.48860251190291992 * z;
    BOTH_SIGNS(2, -0.48860251190291992, x, y);
    out[4] = 0.31539156525252001 * (3.0 * zz - 1.0);
    BOTH_SIGNS(5, -1.0925484305920791 * z, x, y);
    BOTH_SIGNS(7, 0.54627421529603954, x2, y2);
    out[9] = 0.37317633259011539 * z * (5.0 * zz - 3.0);
    BOTH_SIGNS(10, -0.45704579946446574 * (5.0 * zz - 1.0), x, y);
    BOTH_SIGNS(12, 1.4453057213202770 * z, x2, y2);
    BOTH_SIGNS(14, -0.59004358992664351, x3, y3);
    out[16] = 0.10578554691520430 * ((35.0 * zz - 30.0) * zz + 3.0);
    BOTH_SIGNS(17, -0.66904654355728917 * z * (7.0 * zz - 3.0), x, y);
    BOTH_SIGNS(19, 0.47308734787878001 * (7.0 * zz - 1.0), x2, y2);
    BOTH_SIGNS(21, -1.7701307697799305 * z, x3, y3);
    BOTH_SIGNS(23, 0.62583573544917613, x4, y4);
}
