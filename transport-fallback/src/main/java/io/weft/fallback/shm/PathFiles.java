package io.weft.fallback.shm;

import io.weft.core.ring.Region;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * The node's side of direct paths in files. A path has three: its ring, its receipts, and the
 * socket on which its consumer waits for its producer. Its descriptor is the path of the ring's
 * file.
 */
record PathFiles(NodeFolder folder) implements PathSource {
  @Override
  public Memory create(int ringSize, int receiptsSize) throws IOException {
    Region ring = folder.newFile(FileKind.PATH, ringSize);
    try {
      Path file = Objects.requireNonNull(ring.file());
      return new Mapped(file, ring, folder.newFile(FileKind.PATH, receiptsOf(file), receiptsSize));
    } catch (IOException e) {
      ring.release();
      throw e;
    }
  }

  @Override
  public Reach reach() {
    return Reach.USER;
  }

  static Path receiptsOf(Path ring) {
    return ring.resolveSibling(ring.getFileName() + "-receipts");
  }

  /** The name is cut short, since a socket's whole path may have only about a hundred bytes. */
  static Path socketOf(Path ring) {
    String name = String.valueOf(ring.getFileName());
    return ring.resolveSibling(name.substring(name.length() - 12));
  }

  private record Mapped(Path file, Region ringRegion, Region receiptsRegion) implements Memory {
    @Override
    public ByteBuffer ring() {
      return ringRegion.buffer();
    }

    @Override
    public ByteBuffer receipts() {
      return receiptsRegion.buffer();
    }

    @Override
    public byte[] descriptor(PathEnd.Role role) {
      return file.toString().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void stopJoins() {
      List.of(file, receiptsOf(file), socketOf(file)).forEach(NodeFolder::unlink);
    }

    @Override
    public void close() {
      ringRegion.release();
      receiptsRegion.release();
      stopJoins();
    }
  }
}
