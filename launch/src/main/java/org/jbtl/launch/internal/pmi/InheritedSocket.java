package org.jbtl.launch.internal.pmi;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.jbtl.mpool.internal.Libc;

/** A socket that this process was started with, which Java has no way to name. */
final class InheritedSocket {
  private static final int MSG_PEEK = 2;
  private static final int MSG_DONTWAIT = 0x40;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final long POLLIN = 1;
  private static final long POLLOUT = 4;

  static {
    Native.register(InheritedSocket.class, NativeLibrary.getProcess());
  }

  private final int fd;

  InheritedSocket(int fd) throws IOException {
    this.fd = fd;
    if (recv(fd, new byte[1], 1, MSG_PEEK | MSG_DONTWAIT) < 0 && Libc.errno() != Libc.EAGAIN) {
      throw new IOException(
          "PMI_FD="
              + fd
              + " is no open socket: "
              + Libc.lastError()
              + ". Something between the launcher and java has closed it; try mpiexec -pmi-port");
    }
  }

  InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        long count;
        while ((count = recv(fd, bytes, length, 0)) < 0) {
          awaitRetry(POLLIN);
        }
        System.arraycopy(bytes, 0, into, offset, (int) count);
        return count == 0 && length > 0 ? -1 : (int) count;
      }
    };
  }

  OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        int end = offset + length;
        while (offset < end) {
          long count = send(fd, Arrays.copyOfRange(bytes, offset, end), end - offset, MSG_NOSIGNAL);
          if (count < 0) {
            awaitRetry(POLLOUT);
          } else {
            offset += (int) count;
          }
        }
      }

      @Override
      public void close() {
        Libc.close(fd);
      }
    };
  }

  private void awaitRetry(long events) throws IOException {
    int errno = Libc.errno();
    if (errno != Libc.EAGAIN && errno != Libc.EINTR) {
      throw new IOException("PMI_FD=" + fd + ": " + Libc.describe(errno));
    }
    poll(new long[] {fd | events << Integer.SIZE}, 1, -1); // a little-endian struct pollfd
  }

  private static native long recv(int fd, byte[] into, long length, int flags);

  private static native long send(int fd, byte[] from, long length, int flags);

  private static native int poll(long[] descriptors, long count, int timeout);
}
