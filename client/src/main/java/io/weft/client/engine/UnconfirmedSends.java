package io.weft.client.engine;

import io.weft.core.codec.Bytes;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.protocol.SendFrame;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Copies of one session's sends, oldest first, until the node has confirmed them. Producer credit
 * bounds their size, since each grant of credit comes with a confirmation.
 *
 * <p>They are kept in blocks, so that a confirmation frees many at once without reading them, and
 * the next sends go to memory that is still in the processor's cache.
 */
final class UnconfirmedSends {
  private static final int SMALLEST_BLOCK = 256;
  private static final int LARGEST_BLOCK = 32 * 1024;
  private static final int HEADER = Integer.BYTES + 1;

  private final ArrayDeque<Block> blocks = new ArrayDeque<>();
  private final ArrayDeque<Block> spares = new ArrayDeque<>();
  private final ClientMemory memory;
  private @Nullable Block last;
  private int blockSize = SMALLEST_BLOCK;
  private long confirmed;
  private long bytes;
  private int fewestSpares;

  /**
   * One unconfirmed send. A large message has only its head in {@code message}, and the rest in
   * {@code body}.
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Send(int flags, byte[] message, @Nullable ByteBuffer body) {
    long length() {
      return (long) message.length + (body == null ? 0 : body.remaining());
    }

    long sequence() {
      return Envelope.sequence(message, 0);
    }

    Address destination() {
      return Objects.requireNonNull(
          new MessageView().wrap(message, 0, message.length).destination());
    }

    boolean has(int flag) {
      return (flags & flag) != 0;
    }

    /**
     * This send as it is to be repeated to another run of the node.
     *
     * @param continues whether that run has the journal of the one that may have had the send. Any
     *     other node shares nothing with it, and gets the send as a new one
     */
    Send forAnotherRun(boolean continues) {
      int whole = flags & ~SendFrame.STORES_ONLY;
      boolean mayBeDelivered = continues && has(SendFrame.SYNC_OPTIONAL);
      return new Send(mayBeDelivered ? whole | SendFrame.STORES_ONLY : whole, message, body);
    }

    boolean isPersistent() {
      return Envelope.isPersistent(message, 0);
    }
  }

  /** Consecutive sends, each an int length, a byte of flags, and the message. */
  private static final class Block {
    final byte[] bytes;
    int size;
    long lastSequence;

    /** The rest of the last message, if that is a large one. */
    @Nullable ByteBuffer body;

    Block(int capacity) {
      bytes = new byte[capacity];
    }
  }

  UnconfirmedSends(ClientMemory memory) {
    this.memory = memory;
  }

  boolean isEmpty() {
    return blocks.isEmpty();
  }

  /** The heap that the sends take. */
  long bytes() {
    return bytes;
  }

  void add(int flags, byte[] message, int offset, int length) {
    Block block = last;
    if (block == null || block.body != null || HEADER + length > block.bytes.length - block.size) {
      block = addBlock(HEADER + length);
    }
    Bytes.putInt(block.bytes, block.size, length);
    block.bytes[block.size + Integer.BYTES] = (byte) flags;
    System.arraycopy(message, offset, block.bytes, block.size + HEADER, length);
    block.size += HEADER + length;
    block.lastSequence = Envelope.sequence(message, offset);
  }

  /** Keeps the body without copying it. */
  void addLarge(int flags, byte[] head, ByteBuffer body) {
    add(flags, head, 0, head.length);
    blocks.getLast().body = body;
    bytes += memory.footprint(body.remaining());
  }

  private Block addBlock(int needed) {

    blockSize = blocks.isEmpty() ? blockSize : Math.min(LARGEST_BLOCK, 2 * blockSize);
    int capacity = Math.max(blockSize, needed);
    Block block = capacity > LARGEST_BLOCK ? null : spares.pollLast();
    fewestSpares = Math.min(fewestSpares, spares.size());
    if (block == null || block.bytes.length < capacity) {
      block = new Block(capacity);
    }
    blocks.add(block);
    bytes += block.bytes.length;
    last = block;
    return block;
  }

  void dropUpTo(long sequence) {
    confirmed = Math.max(confirmed, sequence);
    while (!blocks.isEmpty() && blocks.getFirst().lastSequence <= confirmed) {
      Block block = blocks.removeFirst();
      bytes -=
          block.bytes.length + (block.body == null ? 0 : memory.footprint(block.body.remaining()));
      block.size = 0;
      block.body = null;
      if (block.bytes.length <= LARGEST_BLOCK) {
        spares.add(block);
      }
    }
    last = blocks.peekLast();
  }

  List<Send> takeAll() {
    List<Send> all = list();
    blocks.clear();
    bytes = 0;
    last = null;
    return all;
  }

  List<Send> list() {
    List<Send> all = new ArrayList<>();
    for (Block block : blocks) {
      for (int at = 0; at < block.size; at += HEADER + Bytes.getInt(block.bytes, at)) {
        if (Envelope.sequence(block.bytes, at + HEADER) > confirmed) {
          all.add(copyOf(block, at));
        }
      }
    }
    return all;
  }

  private static Send copyOf(Block block, int at) {
    int length = Bytes.getInt(block.bytes, at);
    int end = at + HEADER + length;
    return new Send(
        block.bytes[at + Integer.BYTES],
        Arrays.copyOfRange(block.bytes, at + HEADER, end),
        end == block.size ? block.body : null);
  }

  /** Gives back memory that has not been needed since the last call. */
  void trim() {
    for (; fewestSpares > 0; fewestSpares--) {
      spares.removeFirst();
    }
    fewestSpares = spares.size();
    blockSize = spares.isEmpty() && isEmpty() ? SMALLEST_BLOCK : blockSize;
  }
}
