/* The tables that describe a transport problem to the device. This file is both C and OpenCL C, and each
 * struct is a whole number of 8-byte words. Lengths are in cm and times in s. */
#ifndef WEFT_TRANSPORT_TABLES
#define WEFT_TRANSPORT_TABLES

/* What happened to a particle last, or ends its present step. */
enum { EVENT_BIRTH, EVENT_COLLISION, EVENT_CROSSING, EVENT_CENSUS };

/* Geometry. Planes normal to the axes cut space into boxes. In a box, tests of the other surfaces lead to a
 * zone: a piece of one material whose tallies and boundary conditions are known. */

/* A place is a box, or ~split. */
typedef struct {
    double at;
    int axis, next[2], unused; /* the places below and above */
} split_row;

/* Face 2a is the low one on axis a. A wall is a face, or FACES + 2 * surface + the side that is left. */
enum { FACES = 6 };

/* A step is a test, or ~zone. Zone 0 is where no cell is. */
enum { NO_ZONE = 0 };

typedef struct {
    double faces[FACES];
    int beyond[FACES + 1]; /* the place behind each face, and the box itself */
    int first_step;
    int first_zone, first_hook; /* to prefetch */
} box_row;

/* With p = x - centre, a quadric is the sum over the axes a of square[a] p[a]^2 + cross[a] p[a+1] p[a+2] +
 * linear[a] p[a]. A torus is the squared distance from a circle of radius square[0] about the axis `linear`.
 * A surface is where a shape plus a constant is 0. */
typedef struct {
    double centre[3], square[3], cross[3], linear[3];
    int is_torus;
    int first_leg; /* 0 if it rests */
} shape_row;

typedef struct {
    double level; /* the constant */
    int next[2]; /* the steps on the - and the + side */
    int surface;
    float lead; /* it wins against a wall that is nearer by less than this */
    shape_row shape;
} test_row;

/* A time of constant velocity. The last leg of a motion has no end, and leg 0 is rest. */
typedef struct {
    double start, end, shift[3], velocity[3];
} leg_row;

/* Its hooks follow one another in this order. */
typedef struct {
    int material;
    int direct; /* scores whose bin depends on the group alone */
    int walked; /* tallies whose bins a track may pass through */
    int marks;  /* boundary conditions and tallies on a wall */
    int gates;  /* tallies of entering and leaving a cell */
    int end;
} zone_row;

enum { HOOK_VACUUM = -1, HOOK_REFLECT = -2 };
enum { ANY_WALL = -1, NO_WALL = -2 };

typedef struct {
    int tally; /* or a boundary condition, or for a direct score its tally's first_group */
    int bin;
    int wall;
    int score; /* of a direct score; of a mark, the current that a crossing is */
} hook_row;

/* Tallies */

enum {
    SCORE_FLUX,
    SCORE_DENSITY,
    SCORE_COLLISION,
    SCORE_CAPTURE,
    SCORE_FISSION,
    SCORE_ABSORPTION,
    SCORE_NU_FISSION,
    TRACK_SCORES,
    SCORE_IN = TRACK_SCORES,
    SCORE_OUT,
    SCORE_NET,
};

typedef struct {
    double low, high;
    double width, per_width; /* 0 if the bins are uneven */
    int count, stride, first_edge, unused;
} axis_row;

enum { AXIS_TIME = 3, WALKED_AXES, AXIS_MU = WALKED_AXES, AXIS_AZIMUTH, TALLY_AXES };

typedef struct {
    axis_row axes[TALLY_AXES];
    int first_group; /* in group_bins */
    int bins;        /* of one score */
    int score_count, scores[TRACK_SCORES];
} tally_row;

/* Physics */

/* A law is 2^LAW_BITS rows of an alias table (Walker 1977). */
typedef struct {
    unsigned int threshold;
    short outcomes[2]; /* from the threshold on, and below it */
} law_row;

/* One group of one material. */
typedef struct {
    double response[TRACK_SCORES];
    double free_path, speed;
    double survival; /* the share of the weight that implicit capture leaves */
    double nu_s, nu;
    int reaction_law; /* a group to scatter into, or GROUPS for fission, or GROUPS + 1 for capture */
    int scatter_law, prompt_law;
    int family_law; /* 0 for a prompt neutron, else 1 + the family */
    int first_family, unused[3];
} medium_row;

typedef struct {
    double mean_life;
    int law, unused;
} family_row;

/* Each pair is the start and the length of a uniform range. */
typedef struct {
    double odds; /* of this source and those before it */
    double place[3][2], time[2], cosine[2], turns[2];
    double frame[3][3]; /* the directions of azimuths 0 and 90 degrees, and the pole */
    int is_white, group_law, first_leg, unused;
} source_row;

typedef struct {
    double lower, target, upper;
} window_row;

/* What there is one of. */
typedef struct {
    double end_time;
    window_row roulette;
    axis_row window_axes[3];
    int window_first_group;
    int whole_space; /* the place that holds every point */
    int source_count;
    int bin_count;
} common_row;

/* What an eigenvalue cycle sums, in the bins before those of the tallies. */
enum { TOTAL_YIELD, TOTAL_DENSITY, TOTAL_BANKED, TOTALS };

#endif
