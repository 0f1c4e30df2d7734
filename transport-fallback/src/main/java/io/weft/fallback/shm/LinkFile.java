package io.weft.fallback.shm;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.ring.Region;
import io.weft.fallback.memory.MemoryLink;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Objects;

/**
 * The mapped file of one shared-memory link, with a nonce that proves that both ends see the same
 * file.
 *
 * <pre>
 *   0  16 bytes  a nonce, which the offer repeats
 *  16  long      0, and then the offer's ticket, which a client writes to join
 * 128            the link's memory
 * </pre>
 *
 * <p>The ticket travels only on the hello's socket. So whoever merely finds the file cannot take up
 * the link, and with it the rights of the user who logged in there.
 *
 * <p>The offer comes from a node that may be anywhere. So the client writes only to a file that is
 * named and sized like a link, in a folder named like a node's, holds the nonce, and is not in use.
 */
final class LinkFile {
  private static final int NONCE_SIZE = 16;
  private static final int JOINED = 16;
  private static final int SIZE = 128 + MemoryLink.SIZE;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Region region;

  private final long ticket;

  private LinkFile(Region region, long ticket) {
    this.ticket = ticket;
    this.region = region;
  }

  /** Creates a link's file, on the node's side. */
  static LinkFile create(NodeFolder folder) throws IOException {
    byte[] nonce = new byte[NONCE_SIZE];
    RANDOM.nextBytes(nonce);
    Region region = folder.newFile(FileKind.LINK, SIZE);
    region.buffer().put(0, nonce);
    return new LinkFile(region, RANDOM.nextLong() | 1);
  }

  /** Maps and claims the file that the node's offer names, on the client's side. */
  static LinkFile join(byte[] offer) throws IOException {
    Decoder in = new Decoder(offer);
    Path file = locate(in.getText());
    byte[] nonce = in.getBytes();
    long ticket = in.getLong();
    LinkFile link;
    try {
      link =
          new LinkFile(
              Mapper.map(FileKind.LINK, file, FileChannel.MapMode.READ_WRITE, () -> {}), ticket);
    } catch (IOException e) {
      throw new IOException("cannot map the node's file (" + NodeFolder.describe(e) + ")", e);
    }
    ByteBuffer memory = link.region.buffer();
    if (memory.capacity() != SIZE
        || !Arrays.equals(nonce, link.nonce())
        || !LONG.compareAndSet(memory, JOINED, 0L, ticket)) {
      link.region.release();
      throw notALink();
    }
    return link;
  }

  private static Path locate(String name) throws IOException {
    Path file;
    try {
      Path named = Path.of(name);
      // On Windows, merely looking at a network path would call that server.
      if (!looksLikeALink(named) || named.toString().startsWith("\\\\")) {
        throw new InvalidPathException(name, "not a link");
      }
      file = named.toRealPath();
    } catch (AccessDeniedException e) {
      throw new IOException("the node runs as another user, whose files this one may not open", e);
    } catch (IOException | InvalidPathException e) {
      throw new IOException(
          "the node is on another host or in another container: its files are not here", e);
    }
    if (!looksLikeALink(file) || !Files.isRegularFile(file)) {
      throw notALink();
    }
    return file;
  }

  private static boolean looksLikeALink(Path file) {
    int names = file.getNameCount();
    return file.isAbsolute()
        && names >= 2
        && NodeFolder.NAME.matcher(file.getName(names - 2).toString()).matches()
        && FileKind.LINK.isFileName(file.getName(names - 1).toString());
  }

  private static IOException notALink() {
    return new IOException("the file that the node named is not the link that it offered");
  }

  Region region() {
    return region;
  }

  Path path() {
    return Objects.requireNonNull(region.file());
  }

  byte[] offer() {
    return new Encoder(128)
        .putString(path().toString())
        .putBytes(nonce())
        .putLong(ticket)
        .putString(MemfdTransport.HOST)
        .toArray();
  }

  /** The {@link MemfdTransport#HOST} of an offer's node; empty if that node hands out no memfds. */
  static String hostOf(byte[] offer) {
    try {
      Decoder in = new Decoder(offer);
      in.skipString();
      in.getBytes();
      in.getLong();
      return in.remaining() == 0 ? "" : in.getText();
    } catch (MalformedException e) {
      return "";
    }
  }

  boolean isJoined() {
    return (long) LONG.getVolatile(region.buffer(), JOINED) == ticket;
  }

  private byte[] nonce() {
    byte[] nonce = new byte[NONCE_SIZE];
    region.buffer().get(0, nonce);
    return nonce;
  }
}
