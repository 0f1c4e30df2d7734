package io.weft.client.engine;

import io.weft.client.peer.LinkedEnd;
import io.weft.client.peer.PathMirror;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Request;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A consumer's part in a grant of linked paths: a link to each producer, and a copy of its ring.
 * Its caller holds the connection's lock.
 */
final class LinkedReceives {
  private final Engine engine;
  private final int consumer;

  /** For the rings, and for the frames in which their records go to the node. */
  private final Reservation memory;

  private List<PathMirror> mirrors = List.of();
  private boolean isReleased;

  LinkedReceives(Engine engine, int consumer) {
    this.engine = engine;
    this.consumer = consumer;
    memory = new Reservation(engine.memory.receiving, () -> {});
  }

  /** Connects to the producers, and later runs one callback, unless it is released first. */
  void connect(
      List<PathOffer> offers,
      ClientLink link,
      Consumer<List<PathEnd>> onDone,
      Consumer<IOException> onFailure) {
    offers.forEach(
        offer ->
            PathEnds.checkLinked(
                offer.linked().capacity(), offer.rules().longest(), offers.size()));
    if (engine.memory.receiving.isShort()
        || !memory.tryHold(
            offers.stream().mapToLong(offer -> 2L * offer.linked().capacity()).sum())) {
      onFailure.accept(new IOException("it is short of memory"));
      return;
    }
    engine.offloader.offload(
        () -> connectAll(offers, link),
        made -> {
          if (isReleased) {
            made.forEach(PathMirror::close);
          } else {
            mirrors = made;
            onDone.accept(List.copyOf(made));
          }
        },
        failure -> {
          if (!isReleased) {
            onFailure.accept(failure);
          }
        });
  }

  /** Runs without the lock. */
  private static List<PathMirror> connectAll(List<PathOffer> offers, ClientLink link)
      throws IOException {
    ArrayDeque<AutoCloseable> undo = new ArrayDeque<>();
    try {
      List<PathMirror> made = new ArrayList<>();
      for (PathOffer offer : offers) {
        ClientLink peer = link.connectToPeer(offer.descriptor());
        undo.push(peer);
        RingView view = offer.linked().ring().length == 0 ? null : peer.view(offer.linked().ring());
        if (view != null) {
          undo.push(view);
        }
        made.add(new PathMirror(offer, peer, view));
      }
      undo.clear();
      return made;
    } finally {
      undo.forEach(Quietly::close);
    }
  }

  void flush() {
    for (int i = 0; i < mirrors.size(); i++) {
      mirrors.get(i).flush();
    }
  }

  /**
   * Tells the node what has been acknowledged. It must know that before the consumer forgets those
   * messages, since it may have to deliver again what a producer hands over.
   */
  void tick() {
    mirrors.forEach(PathMirror::tick);
    engine.tell(
        new Request.PathReceipts(consumer, spans().stream().map(PathSpan::acknowledged).toList()));
  }

  List<PathSpan> spans() {
    return mirrors.stream().map(LinkedEnd::span).toList();
  }

  /** Gives the node the unacknowledged records, since their producer may be dead or frozen. */
  void upload() {
    for (int i = 0; i < mirrors.size(); i++) {
      int path = i;
      mirrors
          .get(path)
          .copySpan(
              (offset, part) ->
                  engine.tell(new Request.ConsumerRest(consumer, path, offset, part)));
    }
  }

  void release() {
    isReleased = true;
    memory.hold(0);
  }
}
