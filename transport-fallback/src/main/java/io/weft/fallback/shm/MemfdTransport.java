package io.weft.fallback.shm;

import io.weft.core.ring.Region;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Deadline;
import io.weft.fallback.memfd.Memfd;
import io.weft.fallback.memfd.MemfdServer;
import io.weft.fallback.memfd.MemfdTicket;
import io.weft.fallback.memory.MemoryLink;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/**
 * Shared memory for a client that cannot open the node's files, because it runs as another user or
 * in another container. It is proposed only after {@link ShmTransport} has failed, so that other
 * clients make neither end load native code.
 */
public final class MemfdTransport implements Transport {
  static final String SCHEME = ShmTransport.SCHEME + "+memfd";

  /** The folder that the systemd unit makes for the socket. */
  static final Path RUN_FOLDER = Path.of("/run/weft");

  /** Names the running kernel, whatever the container. Empty on other systems than Linux. */
  static final String HOST = bootId();

  private static String bootId() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    } catch (IOException notLinux) {
      return "";
    }
  }

  /**
   * Whether a node with this {@link #HOST} is worth asking for memfds. LXC and systemd-nspawn give
   * each container a boot id of its own, so the socket's usual folder counts too.
   */
  static boolean mayReach(String host) {
    return !host.isEmpty() && (host.equals(HOST) || Files.isDirectory(RUN_FOLDER));
  }

  @Override
  public String scheme() {
    return SCHEME;
  }

  /** Identifies the kernel's boot and the default folder of the socket. */
  @Override
  public String localityHint() {
    try {
      Path folder = Files.isDirectory(RUN_FOLDER) ? RUN_FOLDER : socketFolder(Settings.DEFAULTS);
      return HOST.isEmpty()
          ? ""
          : HOST + Files.readAttributes(folder, BasicFileAttributes.class).fileKey();
    } catch (IOException e) {
      return "";
    }
  }

  @Override
  public Acceptor serve(Settings settings, long incarnation) throws IOException {
    return new MemfdAcceptor(
        new MemfdServer(socketFolder(settings)),
        new RingCopies(settings.get(NodeSettings.RING_MEMORY)));
  }

  static Path socketFolder(Settings settings) throws IOException {
    String given = settings.get(NodeSettings.SOCKET_FOLDER);
    if (given.isEmpty() && Files.isDirectory(RUN_FOLDER) && Files.isWritable(RUN_FOLDER)) {
      return RUN_FOLDER;
    }
    try {
      return Path.of(given.isEmpty() ? ShmTransport.folderOf(settings) : given);
    } catch (InvalidPathException e) {
      throw new IOException("socketFolder is not a path", e);
    }
  }

  /** The offer is a ticket for the client's half of the link and the node's. */
  @Override
  public ClientLink connect(byte[] offer, SocketChannel socket, Deadline deadline)
      throws IOException {
    List<Memfd> halves = MemfdTicket.redeem(offer, 2, deadline);
    try {
      Region own = checkSize(halves.get(0).mapToWrite());
      try {
        halves.get(0).addSeals();
        return new MemfdClientLink(own, checkSize(halves.get(1).mapToRead()), socket);
      } catch (IOException e) {
        own.release();
        throw e;
      }
    } finally {
      halves.forEach(Memfd::close);
    }
  }

  private static Region checkSize(Region half) throws IOException {
    if (half.buffer().capacity() != MemoryLink.HALF_SIZE) {
      half.release();
      throw new IOException("the memory that the node handed over is not a link");
    }
    return half;
  }
}
