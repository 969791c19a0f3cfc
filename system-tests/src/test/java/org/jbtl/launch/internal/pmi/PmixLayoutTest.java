package org.jbtl.launch.internal.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Here and not in its own module, which the test kit depends on. */
class PmixLayoutTest {
  @Test
  void theBindingMatchesTheHeader(@TempDir Path directory) throws Exception {
    String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
    Path headers = Prerequisites.file(Path.of("/usr/lib/" + machine + "-linux-gnu/pmix2/include"));
    Path program =
        Prerequisites.executable(PmixLayoutTest.class, "layouts.c", directory, "-I" + headers);
    assertThat(new Shell(directory).succeed(program).lines())
        .containsExactly(
            "sizeof(pmix_proc_t)=" + Pmix.PROC.byteSize(),
            "offsetof(pmix_proc_t, rank)=" + Pmix.PROC_RANK,
            "sizeof(pmix_value_t)=" + Pmix.VALUE.byteSize(),
            "offsetof(pmix_value_t, type)=" + Pmix.VALUE_TYPE,
            "offsetof(pmix_value_t, data.flag)=" + Pmix.VALUE_DATA,
            "offsetof(pmix_value_t, data.uint32)=" + Pmix.VALUE_DATA,
            "offsetof(pmix_value_t, data.bo.bytes)=" + Pmix.VALUE_DATA,
            "offsetof(pmix_value_t, data.bo.size)=" + Pmix.VALUE_SIZE,
            "sizeof(pmix_info_t)=" + Pmix.INFO.byteSize(),
            "offsetof(pmix_info_t, value)=" + Pmix.INFO_VALUE,
            "sizeof(pmix_data_type_t)=" + Short.BYTES,
            "sizeof(pmix_scope_t)=" + Byte.BYTES,
            "PMIX_SUCCESS=" + Pmix.SUCCESS,
            "PMIX_ERR_LOST_CONNECTION=" + Pmix.ERR_LOST_CONNECTION,
            "PMIX_ERR_LOST_CONNECTION_TO_SERVER=" + Pmix.ERR_LOST_CONNECTION_TO_SERVER,
            "PMIX_RANK_WILDCARD=" + Pmix.RANK_WILDCARD,
            "PMIX_GLOBAL=" + Pmix.GLOBAL,
            "PMIX_BOOL=" + Pmix.BOOL,
            "PMIX_UINT32=" + Pmix.UINT32,
            "PMIX_BYTE_OBJECT=" + Pmix.BYTE_OBJECT,
            "PMIX_JOB_SIZE=" + Pmix.JOB_SIZE,
            "PMIX_APPNUM=" + Pmix.APPNUM,
            "PMIX_COLLECT_DATA=" + Pmix.COLLECT_DATA,
            "PMIX_HOST=" + Pmix.HOST,
            "PMIX_STRING=" + Pmix.STRING,
            "sizeof(pmix_app_t)=" + Pmix.APP.byteSize(),
            "offsetof(pmix_app_t, cmd)=" + Pmix.inApp("cmd"),
            "offsetof(pmix_app_t, argv)=" + Pmix.inApp("argv"),
            "offsetof(pmix_app_t, cwd)=" + Pmix.inApp("cwd"),
            "offsetof(pmix_app_t, maxprocs)=" + Pmix.inApp("maxprocs"),
            "offsetof(pmix_app_t, info)=" + Pmix.inApp("info"),
            "offsetof(pmix_app_t, ninfo)=" + Pmix.inApp("ninfo"));
  }
}
