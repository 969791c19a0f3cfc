package org.jbtl.mpool.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.SymbolProvider;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LibcTest {
  @Test
  void theOtherFunctionsBindWhereMemfdCreateIsMissing() {
    SymbolProvider older =
        (handle, name, parent) ->
            name.equals("memfd_create") ? 0 : parent.getSymbolAddress(handle, name, null);
    Native.register(
        Libc.class, NativeLibrary.getProcess(Map.of(Library.OPTION_SYMBOL_PROVIDER, older)));
    assertThat(Libc.close(-1)).isEqualTo(-1);
  }
}
