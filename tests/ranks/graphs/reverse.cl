kernel void reverse(global int *order)
{
    const int n = get_global_id(0), kept = order[n];
    order[n] = order[2999 - n];
    order[2999 - n] = kept;
}
