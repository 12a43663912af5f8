/* The homogeneous universe, with 21cmFAST 3.3.1's constants. Lengths are comoving Mpc and masses solar ones,
 * with no factor h. */
#ifndef WEFT_STAGES_COSMO_BACKGROUND_H
#define WEFT_STAGES_COSMO_BACKGROUND_H

/* The radius of a sphere with the volume of a unit cube. */
#define COSMO_CELL_RADIUS 0.620350491

typedef struct {
    double h, omega_m, omega_b;
} cosmo_universe;

/* H(z) [1/s] */
double weft_cosmo_hubble(const cosmo_universe *universe, double z);
/* Matter's share of the critical density at z. */
double weft_cosmo_matter_share(const cosmo_universe *universe, double z);
double weft_cosmo_mean_density(const cosmo_universe *universe);
double weft_cosmo_sphere_mass(const cosmo_universe *universe, double radius);
/* D(z), from a fit that makes D(0) only nearly 1. */
double weft_cosmo_growth(const cosmo_universe *universe, double z);
/* d ln D / dt [1/s] */
double weft_cosmo_growth_rate(const cosmo_universe *universe, double z);
/* The comoving distance, with photons and one neutrino of 0.06 eV beside two massless ones. */
double weft_cosmo_distance(const cosmo_universe *universe, double z);

#endif
