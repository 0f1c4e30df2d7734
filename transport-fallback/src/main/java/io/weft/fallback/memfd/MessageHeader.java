package io.weft.fallback.memfd;

import com.kenai.jffi.MemoryIO;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The native memory of one call of {@code sendmsg} or {@code recvmsg}. For one thread.
 *
 * <pre>
 *   0  struct msghdr
 *  56  struct iovec
 *  72  struct cmsghdr
 *  88  the descriptors
 * 104  the bytes
 * </pre>
 */
final class MessageHeader implements AutoCloseable {
  static final int MOST_DESCRIPTORS = 4;
  static final int SOL_SOCKET = 1;

  private static final int SCM_RIGHTS = 1;
  private static final int MSG_IOV = 16;
  private static final int MSG_IOVLEN = 24;
  private static final int MSG_CONTROL = 32;
  private static final int MSG_CONTROLLEN = 40;
  private static final int IOV_BASE = 56;
  private static final int IOV_LEN = 64;
  private static final int CMSG_LEN = 72;
  private static final int CMSG_LEVEL = 80;
  private static final int CMSG_TYPE = 84;
  private static final int CMSG_DATA = 88;
  private static final int BYTES = CMSG_DATA + MOST_DESCRIPTORS * Integer.BYTES;

  private final long address;
  private final ByteBuffer memory;

  /** Has room for this many bytes and descriptors. The kernel drops any more that arrive. */
  MessageHeader(int length, int descriptors) throws IOException {
    address = MemoryIO.getInstance().allocateMemory(BYTES + length, true);
    if (address == 0) {
      throw new IOException("the process has run out of native memory");
    }
    memory =
        MemoryIO.getInstance()
            .newDirectByteBuffer(address, BYTES + length)
            .order(ByteOrder.nativeOrder());
    memory.putLong(MSG_IOV, address + IOV_BASE).putLong(MSG_IOVLEN, 1);
    memory.putLong(IOV_BASE, address + BYTES).putLong(IOV_LEN, length);
    if (descriptors > 0) {
      memory.putLong(MSG_CONTROL, address + CMSG_LEN);
      memory.putLong(MSG_CONTROLLEN, controlLength(descriptors));
    }
  }

  private static int controlLength(int descriptors) {
    return CMSG_DATA - CMSG_LEN + Math.min(descriptors, MOST_DESCRIPTORS) * Integer.BYTES;
  }

  long address() {
    return address;
  }

  void put(byte[] bytes, List<? extends Descriptor> sent) throws IOException {
    memory.put(BYTES, bytes);
    memory.putLong(CMSG_LEN, controlLength(sent.size()));
    memory.putInt(CMSG_LEVEL, SOL_SOCKET).putInt(CMSG_TYPE, SCM_RIGHTS);
    for (int i = 0; i < sent.size(); i++) {
      memory.putInt(CMSG_DATA + i * Integer.BYTES, sent.get(i).descriptor());
    }
  }

  byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    memory.get(BYTES, bytes);
    return bytes;
  }

  /** The descriptors that have arrived, which the caller must close. */
  List<Memfd> takeMemfds() {
    List<Memfd> memfds = new ArrayList<>();
    if (memory.getInt(CMSG_LEVEL) == SOL_SOCKET && memory.getInt(CMSG_TYPE) == SCM_RIGHTS) {
      long end = CMSG_LEN + memory.getLong(CMSG_LEN);
      for (int at = CMSG_DATA; at < end; at += Integer.BYTES) {
        memfds.add(new Memfd(memory.getInt(at)));
      }
    }
    return memfds;
  }

  @Override
  public void close() {
    MemoryIO.getInstance().freeMemory(address);
  }
}
