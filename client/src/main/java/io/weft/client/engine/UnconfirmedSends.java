package io.weft.client.engine;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.protocol.FrameWriter;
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
  private static final int HEADER = SendFrame.HEADER;

  private final ArrayDeque<Block> blocks = new ArrayDeque<>();
  private final ArrayDeque<Block> spares = new ArrayDeque<>();
  private final ClientMemory memory;
  private @Nullable Block last;
  private int blockSize = SMALLEST_BLOCK;
  private long confirmed;
  private long bytes;
  private int fewestSpares;

  /** The block that a frame is being encoded in, and its capacity before that. */
  private @Nullable Block open;

  private int openCapacity;
  private int lastLength;

  /** About the longest frame of late, unless that is long. */
  private int usualLength;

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

  /** Consecutive sends, each laid out as its {@link SendFrame}. */
  private static final class Block {
    Encoder frames;

    /** The frames as a writer borrows them, if it has. */
    @Nullable ByteBuffer lent;

    int size;
    long lastSequence;

    /** The rest of the last message, if that is a large one. */
    @Nullable ByteBuffer body;

    Block(int capacity) {
      frames = new Encoder(capacity);
    }

    int capacity() {
      return frames.array().length;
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

  /** Keeps a copy of a message. */
  void add(int flags, byte[] message, int offset, int length) {
    SendFrame.begin(open(HEADER + length), 0, 0, flags).putRaw(message, offset, length);
    close();
  }

  /**
   * Returns the encoder for a frame that is to be kept where it is encoded. The caller begins a
   * {@link SendFrame} there, appends the message and calls {@link #keepAndLend} or {@link #drop}.
   */
  Encoder begin() {
    // A frame that is longer than this guess makes its block grow.
    return open(Math.max(lastLength, usualLength));
  }

  void keepAndLend(FrameWriter writer) {
    Block block = Objects.requireNonNull(open);
    int start = block.size;
    if (block.lent == null || block.lent.capacity() != block.capacity()) {
      block.lent = ByteBuffer.wrap(block.frames.array()).limit(0);
    }
    FrameWriter.end(block.frames, start);
    writer.borrow(block.lent, start, block.frames.size());
    close();
    lastLength = block.size - start;
    usualLength = Math.max(Math.min(lastLength, LARGEST_BLOCK / 4), usualLength - usualLength / 64);
  }

  /** Forgets a frame that has been begun, and any room that its block has grown by. */
  void drop() {
    Block block = open;
    open = null;
    if (block != null && block.size > 0 && block.capacity() != openCapacity) {
      block.frames = Encoder.holding(Arrays.copyOf(block.frames.array(), openCapacity));
      block.lent = null;
    }
  }

  private Encoder open(int needed) {

    Block block = last;
    if (block == null || block.body != null || needed > block.capacity() - block.size) {
      block = newBlock(needed);
    }
    open = block;
    openCapacity = block.size == 0 ? 0 : block.capacity();
    block.frames.truncate(block.size);
    return block.frames;
  }

  private void close() {
    Block block = Objects.requireNonNull(open);
    FrameWriter.end(block.frames, block.size);
    block.lastSequence = Envelope.sequence(block.frames.array(), block.size + HEADER);
    if (block.size == 0) {
      blocks.add(block);
      last = block;
    }
    block.size = block.frames.size();
    bytes += block.capacity() - openCapacity;
    open = null;
  }

  /** Keeps the body without copying it. */
  void addLarge(int flags, byte[] head, ByteBuffer body) {
    add(flags, head, 0, head.length);
    blocks.getLast().body = body;
    bytes += memory.footprint(body.remaining());
  }

  private Block newBlock(int needed) {

    blockSize = blocks.isEmpty() ? blockSize : Math.min(LARGEST_BLOCK, 2 * blockSize);
    int capacity = Math.max(blockSize, needed);
    Block block = capacity > LARGEST_BLOCK ? null : spares.pollLast();
    fewestSpares = Math.min(fewestSpares, spares.size());
    return block == null || block.capacity() < capacity ? new Block(capacity) : block;
  }

  void dropUpTo(long sequence) {
    confirmed = Math.max(confirmed, sequence);
    while (!blocks.isEmpty() && blocks.getFirst().lastSequence <= confirmed) {
      Block block = blocks.removeFirst();
      bytes -=
          block.capacity() + (block.body == null ? 0 : memory.footprint(block.body.remaining()));
      block.size = 0;
      block.body = null;
      if (block.capacity() <= LARGEST_BLOCK) {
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
      byte[] frames = block.frames.array();
      for (int at = 0; at < block.size; at = endOf(frames, at)) {
        if (Envelope.sequence(frames, at + HEADER) > confirmed) {
          all.add(copyOf(block, at));
        }
      }
    }
    return all;
  }

  private static int endOf(byte[] frames, int at) {
    return at + Integer.BYTES + Bytes.getInt(frames, at);
  }

  private static Send copyOf(Block block, int at) {
    byte[] frames = block.frames.array();
    int end = endOf(frames, at);
    return new Send(
        frames[at + HEADER - 1],
        Arrays.copyOfRange(frames, at + HEADER, end),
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
