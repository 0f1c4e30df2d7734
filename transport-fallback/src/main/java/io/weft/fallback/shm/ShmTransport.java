package io.weft.fallback.shm;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Deadline;
import io.weft.fallback.memory.MemoryLink;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Carries a connection through files that the client and the node both map. */
public final class ShmTransport implements Transport {
  static final String SCHEME = "shm";

  @Override
  public String scheme() {
    return SCHEME;
  }

  @Override
  public Acceptor serve(Settings settings, long incarnation) throws IOException {
    String parent = folderOf(settings);
    try {
      return new ShmAcceptor(new NodeFolder(Path.of(parent)));
    } catch (IOException | InvalidPathException e) {
      throw new IOException(
          "cannot make a folder in %s (%s). Set shmFolder to a place that the node may write to."
              .formatted(Printable.quote(parent), NodeFolder.describe(e)),
          e);
    }
  }

  @Override
  public void cleanUp(Settings settings) throws IOException {
    NodeFolder.cleanUp(Path.of(folderOf(settings)));
  }

  static String folderOf(Settings settings) {
    String given = settings.get(NodeSettings.SHM_FOLDER);
    return given.isEmpty() ? defaultFolder() : given;
  }

  /**
   * Identifies the kernel's boot, the default folder's mount and the user, which both ends must
   * share.
   */
  @Override
  public String localityHint() {
    try {
      Path boot = Path.of("/proc/sys/kernel/random/boot_id");
      BasicFileAttributes folder =
          Files.readAttributes(Path.of(defaultFolder()), BasicFileAttributes.class);
      return (Files.exists(boot) ? Files.readString(boot) : folder.creationTime().toString())
          + folder.fileKey()
          + System.getProperty("user.name");
    } catch (IOException | InvalidPathException e) {
      return "";
    }
  }

  private static String defaultFolder() {
    Path memory = Path.of("/dev/shm");
    return Files.isDirectory(memory) && Files.isWritable(memory)
        ? memory.toString()
        : System.getProperty("java.io.tmpdir");
  }

  @Override
  public ClientLink connect(byte[] offer, SocketChannel socket, Deadline deadline)
      throws IOException {
    return new ShmLink(LinkFile.join(offer), MemoryLink.End.CLIENT, socket, null);
  }

  @Override
  public String alternativeTo(byte[] offer) {
    return MemfdTransport.mayReach(LinkFile.hostOf(offer)) ? MemfdTransport.SCHEME : "";
  }
}
