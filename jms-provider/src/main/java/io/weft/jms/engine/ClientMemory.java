package io.weft.jms.engine;

/**
 * Accounts for the heap that a process's connections use for messages. It has three separate pools,
 * so that a listener which holds received bytes can always send. Any thread may call.
 */
public final class ClientMemory {
  /** The account that all of this JVM's connections share. */
  public static final ClientMemory PROCESS = new ClientMemory(Runtime.getRuntime().maxMemory());

  /** Messages that are arriving, waiting to be handed over, or in use by the application. */
  final MemoryPool receiving;

  final ReturnedMessages returned;

  /** What plain subscribers read ahead. Nobody waits for it: a window just stays small. */
  final MemoryPool windows;

  /** Sends that are kept until the node has confirmed them. */
  final MemoryPool sending;

  private final long heap;

  public ClientMemory(long heap) {
    this.heap = heap;
    receiving = new MemoryPool(heap / 4);
    returned = new ReturnedMessages(receiving, heap / 256);
    windows = new MemoryPool(heap / 8);
    sending = new MemoryPool(heap / 8);
  }

  long heap() {
    return heap;
  }

  /** The most that receiving one message may take, when it has the account to itself. */
  long largest() {
    return heap / 8 * 5;
  }

  /** All that is reserved now. */
  public long reserved() {
    return receiving.used() + windows.used() + sending.used();
  }
}
