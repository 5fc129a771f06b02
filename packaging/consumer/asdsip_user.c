/* Succeeds if the SiP interface triples a number. */
#include <asdsip.h>
#include <stdio.h>

int main(void)
{
    const int64_t n = 1;
    const float alpha = 3;
    void *x;
    asdBlasHandle handle;
    if (aclInit(NULL) || aclrtSetDevice(0) || aclrtMallocHost(&x, sizeof(float)) || asdBlasCreate(&handle)) {
        (void)fprintf(stderr, "%s\n", aclGetRecentErrMsg());
        return 1;
    }
    *(float *)x = 5;
    aclTensor *tensor = aclCreateTensor(&n, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &n, 1, x);
    return asdBlasMakeCalPlan(handle) || asdBlasSscal(handle, n, &alpha, tensor, 1) || asdBlasSynchronize(handle) ||
           *(float *)x != 15;
}
