/* An HDF5 file from a text, so that damage to the text gives other names, types, shapes and values in a file
 * that libhdf5 itself finds sound. A line is a dataset, or an attribute of a group that is there already:
 *
 *     PATH[@ATTRIBUTE] TYPE [EXTENT]... = [VALUE]...
 *
 * The values repeat. A word that is no type's name stands for any type, and one that is no extent for some
 * more axes. The extent "null" leaves no cells. A + in an attribute's name is a blank. */
#ifndef WEFT_TESTS_SKETCH_H
#define WEFT_TESTS_SKETCH_H

/* Leaves out the lines that HDF5 refuses, and those whose only oddity is to take long to read. */
void sketch_build(const char *sketch_path, const char *hdf5_path);

#endif
