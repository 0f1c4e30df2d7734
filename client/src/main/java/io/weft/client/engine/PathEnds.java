package io.weft.client.engine;

import io.weft.core.codec.MalformedException;
import io.weft.core.path.PathRing;
import io.weft.core.protocol.PathOffer;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.PathEnd;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a producer and a consumer both do with their ends of direct paths. */
final class PathEnds {
  private PathEnds() {}

  /** Joins all of the paths, or none. */
  static List<PathEnd> join(ClientLink link, List<PathOffer> offers, PathEnd.Role role)
      throws IOException {
    if (offers.isEmpty()) {
      throw new MalformedException("an offer of no direct paths");
    }
    List<PathEnd> ends = new ArrayList<>();
    try {
      for (PathOffer offer : offers) {
        PathEnd end = link.joinPath(offer.descriptor(), role);
        ends.add(end);
        if (role == PathEnd.Role.PRODUCER) {
          checkSize(end, offer);
        }
      }
      return ends;
    } catch (IOException | MalformedException e) {
      ends.forEach(PathEnd::close);
      throw e;
    }
  }

  /** Throws unless linked paths of this size are such as a node may grant. */
  static void checkLinked(int capacity, int longest, int count) {
    if (Integer.bitCount(capacity) != 1
        || capacity < 0
        || longest < 0
        || longest > capacity / 2
        || count < 1) {
      throw new MalformedException("linked paths of an impossible size");
    }
  }

  /** Completes a consumer's end, which has no ring before. The caller closes it on a failure. */
  static void open(PathEnd end, PathOffer offer) throws IOException {
    end.open();
    checkSize(end, offer);
  }

  private static void checkSize(PathEnd end, PathOffer offer) {
    int longest = offer.rules().longest();
    if (longest < 0 || longest > ringOf(end).capacity() / 2) {
      throw new MalformedException("a direct path that is too small for its messages");
    }
  }

  static PathRing ringOf(PathEnd end) {
    return new PathRing(end.ring(), end.receipts());
  }

  /** Asks each end, since that also clears its doorbell. */
  static boolean isAnyPeerGone(List<PathEnd> ends) {
    boolean isGone = false;
    for (int i = 0; i < ends.size(); i++) {
      isGone |= ends.get(i).isPeerGone();
    }
    return isGone;
  }
}
