// Adds each element's index to it on the GPU, and checks the result.

#include <cstdio>

__global__ void add_index(int *values) { values[threadIdx.x] += threadIdx.x; }

int main()
{
    const int count = 256;
    int *values;

    if (cudaMallocManaged(&values, count * sizeof *values) != cudaSuccess)
        return std::puts("no CUDA device"), 1;
    for (int i = 0; i < count; i++)
        values[i] = 1;
    add_index<<<1, count>>>(values);
    cudaDeviceSynchronize();
    std::printf("%d, expected %d\n", values[count - 1], count);
    return values[count - 1] != count;
}
