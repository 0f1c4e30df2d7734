package io.weft.fallback.memfd;

import static io.weft.fallback.memfd.SystemCalls.check;
import static io.weft.fallback.memfd.SystemCalls.errno;
import static io.weft.fallback.memfd.SystemCalls.libc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking Unix-domain socket whose packets can carry descriptors, as the JDK's cannot. For
 * one thread, except {@link #shutDown}.
 */
final class UnixSocket implements AutoCloseable {
  static final int MSG_NOSIGNAL = 0x4000;
  static final int SHUT_RDWR = 2;

  private static final short AF_UNIX = 1;
  private static final int SOCK_STREAM = 1;
  private static final int SOCK_SEQPACKET = 5;
  private static final int SOCK_NONBLOCK = 0x800;
  private static final int SOCK_CLOEXEC = 0x80000;
  private static final int SO_PASSRIGHTS = 83;
  private static final int MSG_CMSG_CLOEXEC = 0x40000000;
  private static final int AT_FDCWD = -100;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int POLLIN = 1;
  private static final int LONGEST_PATH = 107;
  private static final int FOR_EVERYONE = 0b110_110_110;
  private static final int BACKLOG = 1024;

  private final int descriptor;

  /** It has no bytes if the peer has closed. The receiver must close the memfds. */
  @SuppressWarnings("ArrayRecordComponent") // Packets are never compared.
  record Packet(byte[] bytes, List<Memfd> memfds) {}

  private UnixSocket(int descriptor) {
    this.descriptor = descriptor;
  }

  static UnixSocket open() throws IOException {
    SystemCalls.load();
    return new UnixSocket(
        check("socket", libc().socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)));
  }

  /** Makes the two ends of a non-blocking stream, to be handed to other processes. */
  static List<Descriptor> pair() throws IOException {
    SystemCalls.load();
    int[] ends = new int[2];
    check(
        "socketpair",
        libc().socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends));
    refuseDescriptors(ends[0]);
    refuseDescriptors(ends[1]);
    return List.of(new Descriptor(ends[0]), new Descriptor(ends[1]));
  }

  /** Even dropping a descriptor that a peer has sent can block. Linux 6.16 can refuse them. */
  private static void refuseDescriptors(int socket) {
    libc().setsockopt(socket, MessageHeader.SOL_SOCKET, SO_PASSRIGHTS, new int[1], 4);
  }

  /** Makes a file to which every user who can enter its folder may connect. */
  void listen(Path file) throws IOException {
    refuseDescriptors(descriptor);
    byte[] address = addressOf(file);
    check("bind", libc().bind(descriptor, address, address.length));
    check("listen", libc().listen(descriptor, BACKLOG));
    // Whoever can write to the folder could have put a symbolic link in the file's place.
    byte[] path = Arrays.copyOfRange(address, Short.BYTES, address.length);
    int result = libc().fchmodat(AT_FDCWD, path, FOR_EVERYONE, AT_SYMLINK_NOFOLLOW);
    if (result < 0 && errno() == SystemCalls.EOPNOTSUPP && SocketFolder.isSocket(file)) {
      // Before 2.32, glibc refuses the flag for any file.
      result = libc().fchmodat(AT_FDCWD, path, FOR_EVERYONE, 0);
    }
    check("chmod", result);
  }

  /** Returns false if nobody listens on the file. */
  boolean connect(Path file) throws IOException {
    byte[] address = addressOf(file);
    int result = libc().connect(descriptor, address, address.length);
    if (result < 0 && errno() == SystemCalls.ECONNREFUSED) {
      return false;
    }
    check("connect", result);
    return true;
  }

  private static byte[] addressOf(Path file) throws IOException {
    byte[] path = file.toString().getBytes(StandardCharsets.UTF_8);
    if (path.length > LONGEST_PATH) {
      throw new IOException("a socket's path may have only " + LONGEST_PATH + " bytes");
    }
    return ByteBuffer.allocate(Short.BYTES + path.length + 1)
        .order(ByteOrder.nativeOrder())
        .putShort(AF_UNIX)
        .put(path)
        .array();
  }

  /** Null if no peer waits. */
  @Nullable UnixSocket accept() throws IOException {
    int result = libc().accept4(descriptor, 0, 0, SOCK_NONBLOCK | SOCK_CLOEXEC);
    return mustWait(result) ? null : new UnixSocket(check("accept", result));
  }

  void send(byte[] bytes, List<? extends Descriptor> sent) throws IOException {
    try (MessageHeader header = new MessageHeader(bytes.length, sent.size())) {
      header.put(bytes, sent);
      check("sendmsg", libc().sendmsg(descriptor, header.address(), MSG_NOSIGNAL));
    }
  }

  /** The next packet, cut to these limits, or null if none has come. */
  @Nullable Packet receive(int mostBytes, int mostMemfds) throws IOException {
    try (MessageHeader header = new MessageHeader(mostBytes, mostMemfds)) {
      long result = libc().recvmsg(descriptor, header.address(), MSG_CMSG_CLOEXEC);
      return mustWait(result)
          ? null
          : new Packet(header.bytes(check("recvmsg", result)), header.takeMemfds());
    }
  }

  static boolean mustWait(long result) {
    return result < 0 && errno() == SystemCalls.EAGAIN;
  }

  /** Waits until one of the sockets has a packet, a new peer or its end, or for less long. */
  static void await(Collection<UnixSocket> sockets, int millis) {
    int[] entries = new int[2 * sockets.size()];
    int next = 0;
    for (UnixSocket socket : sockets) {
      entries[next++] = socket.descriptor;
      entries[next++] = POLLIN;
    }
    libc().poll(entries, sockets.size(), millis);
  }

  /** Ends every {@link #await} of this socket. Any thread may call, until the socket is closed. */
  void shutDown() {
    libc().shutdown(descriptor, SHUT_RDWR);
  }

  /** Called once. */
  @Override
  public void close() {
    libc().close(descriptor);
  }
}
