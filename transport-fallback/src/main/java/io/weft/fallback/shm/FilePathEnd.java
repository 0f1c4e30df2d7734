package io.weft.fallback.shm;

import io.weft.core.ring.Region;
import io.weft.core.settings.Printable;
import io.weft.core.transport.ControlSocket;
import io.weft.core.transport.PathEnd;
import io.weft.core.wait.Bell;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A client's end of a path in {@link PathFiles}, with a Unix-domain socket as its doorbell. */
public final class FilePathEnd implements PathEnd {
  private final Region ring;
  private final Region receipts;
  private final Bell bell;
  private @Nullable ServerSocketChannel listener;
  private @Nullable ControlSocket socket;

  private FilePathEnd(Region ring, Region receipts, Bell bell) {
    this.ring = ring;
    this.receipts = receipts;
    this.bell = bell;
  }

  /**
   * Maps a path's files, each writable only if this end writes it.
   *
   * @param folder where they must be; null if the node is in this process, and so is trusted
   */
  public static PathEnd join(byte[] descriptor, @Nullable Path folder, Role role, Bell bell)
      throws IOException {
    Path file = locate(new String(descriptor, StandardCharsets.UTF_8), folder);
    Region ring = map(file, role == Role.PRODUCER);
    FilePathEnd end;
    try {
      end = new FilePathEnd(ring, map(PathFiles.receiptsOf(file), role == Role.CONSUMER), bell);
    } catch (IOException e) {
      ring.release();
      throw e;
    }
    try {
      end.meet(UnixDomainSocketAddress.of(PathFiles.socketOf(file)), role);
    } catch (IOException | UnsupportedOperationException e) {
      end.close();
      throw new IOException(
          "cannot use a socket in the node's shmFolder: " + Printable.reason(e), e);
    }
    return end;
  }

  private static Path locate(String named, @Nullable Path folder) throws IOException {
    try {
      Path file = Path.of(named);
      String name = String.valueOf(file.getFileName());
      if (FileKind.PATH.isFileName(name)) {
        return folder == null ? file : folder.resolve(name);
      }
      throw new InvalidPathException(named, "not a path's ring");
    } catch (InvalidPathException e) {
      throw new IOException("the node named " + Printable.quote(named) + " as a direct path", e);
    }
  }

  private static Region map(Path file, boolean writes) throws IOException {
    return Mapper.map(
        FileKind.PATH,
        file,
        writes ? FileChannel.MapMode.READ_WRITE : FileChannel.MapMode.READ_ONLY,
        () -> {});
  }

  private void meet(UnixDomainSocketAddress address, Role role) throws IOException {
    if (role == Role.CONSUMER) {
      ServerSocketChannel listening = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      listener = listening;
      listening.bind(address).configureBlocking(false);
      return;
    }
    SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    ControlSocket control = own(channel);
    // A listener with room in its backlog takes a connection at once.
    if (!channel.connect(address) && !channel.finishConnect()) {
      throw new IOException("the consumer does not listen");
    }
    watch(control);
  }

  private ControlSocket own(SocketChannel channel) throws IOException {
    ControlSocket control = new ControlSocket(channel);
    socket = control;
    channel.configureBlocking(false);
    return control;
  }

  private void watch(ControlSocket control) throws IOException {
    control.attach(bell);
    // A thread that already sleeps on the bell watches the new socket only from its next sleep.
    bell.ring();
  }

  @Override
  public void open() throws IOException {
    try (ServerSocketChannel listening = Objects.requireNonNull(listener)) {
      SocketChannel channel = listening.accept();
      if (channel == null) {
        throw new IOException("the producer has not connected");
      }
      watch(own(channel));
    }
  }

  @Override
  public ByteBuffer ring() {
    return ring.buffer();
  }

  @Override
  public ByteBuffer receipts() {
    return receipts.buffer();
  }

  @Override
  public void wakePeer() {
    if (socket != null) {
      socket.ring();
    }
  }

  @Override
  public boolean isPeerGone() {
    return socket != null && socket.isPeerGone();
  }

  @Override
  public void close() {
    Quietly.close(listener);
    Quietly.close(socket);
    // A channel that is being watched keeps its descriptor until the sleeper next looks.
    bell.ring();
    ring.release();
    receipts.release();
  }
}
