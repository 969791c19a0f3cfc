/* Prints what the PMIx header says about everything that the Java binding assumes. */
#include <pmix.h>
#include <stddef.h>
#include <stdio.h>

#define NUMBER(value) printf("%s=%d\n", #value, (int) (value))
#define TEXT(value) printf("%s=%s\n", #value, value)

int main(void) {
  NUMBER(sizeof(pmix_proc_t));
  NUMBER(offsetof(pmix_proc_t, rank));
  NUMBER(sizeof(pmix_value_t));
  NUMBER(offsetof(pmix_value_t, type));
  NUMBER(offsetof(pmix_value_t, data.flag));
  NUMBER(offsetof(pmix_value_t, data.uint32));
  NUMBER(offsetof(pmix_value_t, data.bo.bytes));
  NUMBER(offsetof(pmix_value_t, data.bo.size));
  NUMBER(sizeof(pmix_info_t));
  NUMBER(offsetof(pmix_info_t, value));
  NUMBER(sizeof(pmix_data_type_t));
  NUMBER(sizeof(pmix_scope_t));
  NUMBER(PMIX_SUCCESS);
  NUMBER(PMIX_ERR_LOST_CONNECTION);
  NUMBER(PMIX_ERR_LOST_CONNECTION_TO_SERVER);
  NUMBER(PMIX_RANK_WILDCARD);
  NUMBER(PMIX_GLOBAL);
  NUMBER(PMIX_BOOL);
  NUMBER(PMIX_UINT32);
  NUMBER(PMIX_BYTE_OBJECT);
  TEXT(PMIX_JOB_SIZE);
  TEXT(PMIX_APPNUM);
  TEXT(PMIX_COLLECT_DATA);
  TEXT(PMIX_HOST);
  NUMBER(PMIX_STRING);
  NUMBER(sizeof(pmix_app_t));
  NUMBER(offsetof(pmix_app_t, cmd));
  NUMBER(offsetof(pmix_app_t, argv));
  NUMBER(offsetof(pmix_app_t, cwd));
  NUMBER(offsetof(pmix_app_t, maxprocs));
  NUMBER(offsetof(pmix_app_t, info));
  NUMBER(offsetof(pmix_app_t, ninfo));
  return 0;
}
